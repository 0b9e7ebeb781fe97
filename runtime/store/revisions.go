package store

import (
	"database/sql"
	"time"
)

// Revision is one apply of a project.
type Revision struct {
	Project string `json:"project"`
	Number  int    `json:"revision"`
	// Digest names the manifest.
	Digest  string    `json:"digest"`
	At      time.Time `json:"at"`
	Author  string    `json:"author"`
	Commit  string    `json:"commit,omitempty"`
	Summary string    `json:"summary"`
}

// AddRevision records an apply with its encoded manifest.
func (tx *Tx) AddRevision(r *Revision, manifest []byte) {
	tx.exec(`INSERT INTO revisions VALUES ($1, $2, $3, $4, $5)`, r.Project, r.Number, r.Digest, tx.encode(r), manifest)
}

// CurrentRevisions returns the latest revision of each project, by name.
func (tx *Tx) CurrentRevisions() []*Revision {
	return list(tx, scanJSON[Revision], `SELECT detail FROM revisions
		WHERE (project, number) IN (SELECT project, max(number) FROM revisions GROUP BY project) ORDER BY project`)
}

// CurrentRevision returns a project's latest revision, or nil.
func (tx *Tx) CurrentRevision(project string) *Revision {
	return first(tx, scanJSON[Revision], `SELECT detail FROM revisions WHERE project = $1 ORDER BY number DESC LIMIT 1`, project)
}

// Revisions returns all of a project's revisions, newest first.
func (tx *Tx) Revisions(project string) []*Revision {
	return list(tx, scanJSON[Revision], `SELECT detail FROM revisions WHERE project = $1 ORDER BY number DESC`, project)
}

// Manifest returns a revision's encoded manifest, or nil.
func (tx *Tx) Manifest(project string, number int) []byte {
	return first(tx, column[[]byte], `SELECT manifest FROM revisions WHERE project = $1 AND number = $2`, project, number)
}

// AddBlob keeps a shipped file.
func (tx *Tx) AddBlob(hash string, content []byte) {
	if content == nil {
		content = []byte{}
	}
	tx.exec(`INSERT INTO blobs VALUES ($1, $2) ON CONFLICT DO NOTHING`, hash, content)
}

// HasBlob reports whether a shipped file is kept.
func (tx *Tx) HasBlob(hash string) bool {
	return first(tx, column[bool], `SELECT 1 FROM blobs WHERE hash = $1`, hash)
}

// Blob returns a shipped file.
func (tx *Tx) Blob(hash string) (content []byte, found bool) {
	content = first(tx, func(rows *sql.Rows) ([]byte, error) {
		found = true
		return column[[]byte](rows)
	}, `SELECT content FROM blobs WHERE hash = $1`, hash)
	return content, found
}
