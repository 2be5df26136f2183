import type { ClassifierAnswer, ClassifierChoiceAnswer, ClassifierQuestion } from "@earendil-works/pi-ai";

export type Question = ClassifierQuestion;
export type Questions = Record<string, Question>;
export type Answers = Record<string, ClassifierAnswer>;

const isProbability = (value: number): boolean => value >= 0 && value <= 1;

/** Pi passes on a probability of 7, or a label that was never offered. */
export function isValidAnswer(question: Question, answer: ClassifierAnswer | undefined): boolean {
	if (answer?.type === "bool") return question.type === "bool" && isProbability(answer.probability);
	if (!answer || !isProbability(answer.confidence)) return false;
	if (answer.type === "score")
		return question.type === "score" && answer.score >= 0 && answer.score <= question.criteria.length;
	const offered = (label: string): boolean => question.type === "choice" && Object.hasOwn(question.criteria, label);
	return (
		offered(answer.choice) &&
		Object.entries(answer.probabilities).every(([label, value]) => offered(label) && isProbability(value))
	);
}

export function yesNo(instructions: string, yes: string, no: string): Question {
	return { type: "bool", instructions, criteria: { true: yes, false: no } };
}

export function probabilityOf(answers: Answers, id: string): number | undefined {
	const answer = answers[id];
	return answer?.type === "bool" ? answer.probability : undefined;
}

export function choiceOf(answers: Answers, id: string): ClassifierChoiceAnswer | undefined {
	const answer = answers[id];
	return answer?.type === "choice" ? answer : undefined;
}
