package gitfs

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// A project may share its directory with any amount of other data, so only this
// much is read ahead, by one process. Each other file costs a process when it
// is opened.
const (
	aheadPerFile = 4 << 20
	aheadInAll   = 64 << 20
)

// Open returns dir as it was at ref: empty if it did not exist then. Symbolic
// links are followed as long as they stay inside dir. Reads fail once ctx ends.
func Open(ctx context.Context, dir, ref string) (fs.FS, error) {
	g := git{dir: dir}
	commit, err := g.resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	listing, err := g.run(ctx, "", "ls-tree", "-r", "-z", "--long", commit)
	if err != nil {
		return nil, err
	}
	files := &tree{root: &node{name: ".", mode: fs.ModeDir | 0o755}}
	var blobs []*node
	for record := range strings.SplitSeq(string(listing), "\x00") {
		if record == "" {
			continue
		}
		name, entry, err := parseEntry(record)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", ref, err)
		}
		files.add(name, entry)
		if !entry.IsDir() {
			blobs = append(blobs, entry)
		}
	}
	ahead, err := g.contents(ctx, worthReadingAhead(blobs))
	if err != nil {
		return nil, err
	}
	files.read = func(n *node) ([]byte, error) {
		if content, found := ahead[n.object]; found {
			return content, nil
		}
		return g.run(ctx, "", "cat-file", "blob", n.object)
	}
	return files, nil
}

// parseEntry reads "<mode> <type> <object> <size>\t<path>".
func parseEntry(record string) (string, *node, error) {
	facts, name, _ := strings.Cut(record, "\t")
	fields := strings.Fields(facts)
	if len(fields) != 4 || !fs.ValidPath(name) {
		return "", nil, fmt.Errorf("git lists a file that no checkout can hold: %q", record)
	}
	entry := &node{name: path.Base(name), object: fields[2], mode: 0o644}
	switch fields[0] {
	case "160000": // A submodule, which a clone leaves empty.
		entry.mode = fs.ModeDir | 0o755
		return name, entry, nil
	case "120000":
		entry.mode = fs.ModeSymlink | 0o777
	case "100755":
		entry.mode = 0o755
	}
	size, err := strconv.ParseInt(fields[3], 10, 64)
	if err != nil {
		return "", nil, fmt.Errorf("this damaged or partial clone lacks the content of %s", name)
	}
	entry.size = size
	return name, entry, nil
}

// worthReadingAhead picks routine files first, then whatever else fits.
func worthReadingAhead(blobs []*node) []*node {
	var picked []*node
	room := int64(aheadInAll)
	for _, routines := range []bool{true, false} {
		for _, blob := range blobs {
			if (path.Ext(blob.name) == ".hcl") == routines && blob.size <= min(room, aheadPerFile) {
				picked = append(picked, blob)
				room -= blob.size
			}
		}
	}
	return picked
}

// contents reads blobs, by their object names.
func (g git) contents(ctx context.Context, blobs []*node) (map[string][]byte, error) {
	var request strings.Builder
	for _, blob := range blobs {
		request.WriteString(blob.object + "\n")
	}
	out, err := g.run(ctx, request.String(), "cat-file", "--batch", "--buffer")
	if err != nil {
		return nil, err
	}
	contents := make(map[string][]byte, len(blobs))
	for _, blob := range blobs {
		rest, found := bytes.CutPrefix(out, fmt.Appendf(nil, "%s blob %d\n", blob.object, blob.size))
		if !found || int64(len(rest)) <= blob.size {
			return nil, fmt.Errorf("git cannot read the content of %s", blob.name)
		}
		contents[blob.object], out = rest[:blob.size], rest[blob.size+1:]
	}
	return contents, nil
}
