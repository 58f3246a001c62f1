// Package migrations holds the database's schema as numbered SQL files. A
// released file never changes: a new one follows it.
package migrations

import "embed"

// Files are applied in the order of their names.
//
//go:embed *.sql
var Files embed.FS
