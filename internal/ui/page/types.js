// What the server sends. Only the type checker reads this file.

/**
 * @typedef {"team" | "personal"} Store
 * @typedef {{name: string, commit: string, at: string}} Removed
 * @typedef {{pinned?: boolean, muted?: boolean, stale?: string[], disputed?: string[], removed?: Removed[],
 *   learned?: {confirmed?: boolean}, from_project?: string, imported_from?: string, edited_by?: string,
 *   edited_at?: string}} Marks
 * @typedef {Marks & {id: string, in: Store, global?: boolean, kind: string, topic: string, date: string, title: string,
 *   excerpt: string, words: string[], at?: number}} Row
 * @typedef {{name: string, records: number}} Count
 * @typedef {{rows: Row[], weak: Row[], next: string, end: string, total: number, capped: boolean, empty: boolean,
 *   uncounted: boolean, notice: string, counts: Record<"kinds" | "stores" | "projects" | "topics", Count[]>}} List
 *
 * @typedef {string | {tag: string, class?: string, href?: string, match?: boolean, children?: Markup[]}} Markup
 * @typedef {{was: string, now?: string, text?: string}} Code
 * @typedef {Marks & {id: string, version: string, kind: string, topic: string, title?: string, question?: string,
 *   text: string, project?: string, created_at?: string, author?: string, merged?: boolean, on_no_branch?: boolean,
 *   files?: {path: string, lines?: string}[], source_questions?: string[], metadata?: object, code?: Code[],
 *   rule?: {before?: string[], unless?: string[], on?: string[]}, outcome?: string, uses?: number,
 *   held?: number}} Stored
 * @typedef {{id: string, number: number, date: string, branch?: string, files?: string[], pinned?: boolean, rewound?: boolean,
 *   removed?: Removed[], messages: {user: boolean, text: string, body: Markup[]}[]}} Turn
 * @typedef {{record: Stored, in: Store, global?: boolean, date: string, facts: string, code?: string}} Shown
 * @typedef {{sign: string, text: string}} Line
 * @typedef {{name: string, time?: string, action: string, author: string, undone: boolean, lines: Line[],
 *   before?: Stored}} Step
 * @typedef {Shown & {deleted?: boolean, body?: Markup[], turns?: Turn[], at?: string, words: string[], sources: Row[],
 *   rivals: Row[], history: Step[]}} Detail
 *
 * @typedef {{reason: string, records: Shown[], source?: Row & {branch?: string}}} Case
 * @typedef {{cases: Case[], total: number, notice: string}} Review
 * @typedef {{cases: Case[], total: number, waiting: number}} Learned
 * @typedef {Shown & {holds: boolean, reason: string}} Tried
 * @typedef {{rules: Tried[], command: string, unread: boolean, notice: string}} Rules
 * @typedef {{id: string, date: string, branch: string, title: string, outcome: string, turns: number, files?: string[],
 *   removed?: Removed[]}} Conversation
 * @typedef {{conversations: Conversation[], more: boolean}} Timeline
 * @typedef {{id: string, now?: string, title: string, why?: string, muted?: boolean, turn?: boolean}} Given
 * @typedef {{time: string, how: string, client?: string, session_id?: string, conversation_title?: string,
 *   bytes: number, records: Given[]}} Delivery
 * @typedef {{week: string, injections: number, bytes: number, tool_replies: number}} Week
 * @typedef {{log: Delivery[], more: boolean, weeks: Week[]}} Activity
 * @typedef {{context: string, why_nothing?: string, notice?: string,
 *   candidates?: {id: string, title: string, injected: boolean, words: string[], reason: string}[]}} Trial
 *
 * @typedef {{project: string, snapshot: string, has_personal: boolean, stamp: string}} Setting
 * @typedef {{id: string, name: string}} Change
 * @typedef {{was: string, now?: Shown, lines?: Line[]}} Conflict
 * @typedef {{id: string, question?: string, text: string}} Similar
 * @typedef {{warnings: {text: string, records: string[]}[], token: string}} Question
 * @typedef {{id: string, topic: string, duplicate?: boolean, redacted?: string[], similar?: Similar[], notice?: string,
 *   said: string, change?: Change, conflict?: Conflict, question?: Question}} Outcome
 */

export {};
