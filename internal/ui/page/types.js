// What the server sends. Only the type checker reads this file.

/**
 * @typedef {"team" | "personal"} Store
 * @typedef {{pinned?: boolean, muted?: boolean, stale?: string[], disputed?: string[], from_project?: string,
 *   imported_from?: string, edited_by?: string, edited_at?: string}} Marks
 * @typedef {Marks & {id: string, in: Store, kind: string, topic: string, date: string, title: string,
 *   excerpt: string, words: string[]}} Row
 * @typedef {{name: string, records: number}} Count
 * @typedef {{rows: Row[], weak: Row[], next: string, end: string, total: number, capped: boolean, empty: boolean,
 *   notice: string, counts: Record<"kinds" | "stores" | "projects" | "topics", Count[]>}} List
 *
 * @typedef {string | {tag: string, class?: string, href?: string, children?: Markup[]}} Markup
 * @typedef {{was: string, now?: string, text?: string}} Code
 * @typedef {Marks & {id: string, version: string, kind: string, topic: string, title?: string, question?: string,
 *   text: string, project?: string, created_at?: string, author?: string, merged?: boolean, on_no_branch?: boolean,
 *   files?: {path: string, lines?: string}[], source_questions?: string[], metadata?: object, code?: Code[],
 *   uses?: number}} Stored
 * @typedef {{id: string, number: number, date: string, branch?: string, files?: string[], rewound?: boolean,
 *   messages: {user: boolean, text: string, body: Markup[]}[]}} Turn
 * @typedef {{record: Stored, in: Store, date: string, body: Markup[], turns?: Turn[]}} Shown
 * @typedef {{sign: string, text: string}} Line
 * @typedef {{time?: string, action: string, author: string, undone: boolean, lines: Line[], before?: Stored}} Step
 * @typedef {Shown & {at?: string, words: string[], sources: Row[], rivals: Row[], history: Step[]}} Detail
 *
 * @typedef {{reason: string, records: Shown[]}} Case
 * @typedef {{cases: Case[], total: number, notice: string}} Review
 * @typedef {{id: string, now?: string, title: string, why?: string, muted?: boolean}} Given
 * @typedef {{time: string, how: string, client?: string, session_id?: string, conversation_title?: string,
 *   bytes: number, records: Given[]}} Delivery
 * @typedef {{week: string, injections: number, bytes: number, tool_replies: number}} Week
 * @typedef {{log: Delivery[], more: boolean, weeks: Week[]}} Activity
 * @typedef {{context: string, notice?: string,
 *   candidates?: {id: string, title: string, injected: boolean, words: string[], reason: string}[]}} Trial
 *
 * @typedef {{project: string, snapshot: string, has_personal: boolean, stamp: string}} Setting
 * @typedef {{id: string, name: string}} Change
 * @typedef {{was: string, now?: Shown, lines?: Line[]}} Conflict
 * @typedef {{id: string, question?: string, text: string}} Similar
 * @typedef {{id: string, topic: string, duplicate?: boolean, redacted?: string[], similar?: Similar[], notice?: string,
 *   change?: Change, conflict?: Conflict}} Outcome
 */

export {};
