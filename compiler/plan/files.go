package plan

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"ravi/internal/phrase"
	"ravi/schema"
)

// largestDiffed is the size of a file past which a diff is no help to a reader.
const largestDiffed = 1 << 20

// fileChange is a shipped file with new content.
type fileChange struct{ path, before, after string }

// noteShipment notes the files that come, go and change.
func (d *differ) noteShipment(c *Change, old, shipped schema.Shipment) {
	hashes := make(map[string]string, len(old.Files))
	for _, file := range old.Files {
		hashes[file.Path] = file.Hash
	}
	var added, dropped []string
	for _, file := range shipped.Files {
		switch before, had := hashes[file.Path]; {
		case !had:
			added = append(added, file.Path)
		case before != file.Hash:
			change := fileChange{file.Path, before, file.Hash}
			c.Notes = append(c.Notes, Note{Kind: NoteFile, Risk: Caution, File: file.Path, pending: change})
		}
		delete(hashes, file.Path)
	}
	for _, file := range old.Files {
		if _, gone := hashes[file.Path]; gone {
			dropped = append(dropped, file.Path)
		}
	}
	switch {
	case added != nil && c.Action == Create:
		c.note(NoteFile, Info, "Ships %s.", someNames(added))
	case added != nil:
		c.note(NoteFile, Caution, "Now ships %s.", someNames(added))
	}
	if dropped != nil {
		c.note(NoteFile, Info, "No longer ships %s.", someNames(dropped))
	}
}

// describeFiles gives each changed file's diff to the first change that ships
// it, since a routine's files travel with every one of its jobs.
func (d *differ) describeFiles(mask func(string) string) {
	shownAt := map[fileChange]string{}
	for _, c := range d.changes {
		for i := range c.Notes {
			note := &c.Notes[i]
			switch file := note.pending; {
			case file.path == "":
			case shownAt[file] != "":
				note.Text = fmt.Sprintf("`%s` changes: see `%s`.", file.path, shownAt[file])
			default:
				shownAt[file] = c.Address
				note.Text, note.Diff = d.describeFile(file, mask)
			}
			note.pending = fileChange{}
		}
	}
}

func (d *differ) describeFile(file fileChange, mask func(string) string) (text, diff string) {
	before, known := d.Before.Blobs[file.before]
	after := d.After.Blobs[file.after]
	sizes := fmt.Sprintf("from %d to %s", len(before), phrase.Count(len(after), "byte"))
	switch {
	case !known:
		return fmt.Sprintf("`%s` changes; its earlier content is not at hand.", file.path), ""
	case isBinary(before) || isBinary(after):
		return fmt.Sprintf("`%s` changes: a binary file, %s.", file.path, sizes), ""
	case max(len(before), len(after)) > largestDiffed:
		return fmt.Sprintf("`%s` changes: too large to show, %s.", file.path, sizes), ""
	}
	// A hunk may hold a part of a key that only the whole file gives away.
	if diff = Hunks(mask(string(before)), mask(string(after))); diff == "" {
		return fmt.Sprintf("`%s` changes, only in a secret.", file.path), ""
	}
	added, removed := strings.Count(diff, "\n+"), strings.Count(diff, "\n-")
	return fmt.Sprintf("`%s` changes: %s added, %d removed.", file.path, phrase.Count(added, "line"), removed), diff
}

func isBinary(content []byte) bool { return bytes.IndexByte(content, 0) >= 0 || !utf8.Valid(content) }

// Hunks returns a unified diff without the two lines that name the files.
func Hunks(before, after string) string {
	return strings.TrimPrefix(udiff.Unified("a", "b", before, after), "--- a\n+++ b\n")
}
