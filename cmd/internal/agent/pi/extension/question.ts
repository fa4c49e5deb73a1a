// A question and its reply, as they cross the protocol. All text has been made inert.

export interface Option {
  label: string;
  approves?: boolean;
  asks?: string;
}

export interface Question {
  title: string;
  warnings?: string[];
  detail?: string;
  irreversible?: boolean;
  options?: Option[];
  draft?: string;
  timeoutNanos?: number;
  /** The dialog's own words. Each % stands for a number. */
  words: Record<"heading" | "countdown" | "position" | "waiting" | "typing" | "choosing", string>;
}

/** It is empty if nobody answered. */
export interface Reply {
  choice?: string;
  text?: string;
  dismissed?: boolean;
}

export const timeoutOf = (question: Question) => (question.timeoutNanos ?? 0) / 1e6;
