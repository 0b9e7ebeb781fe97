package compiler

import (
	"bytes"
	"io/fs"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"ravi/compiler/source"
	"ravi/compiler/syntax"
	"ravi/internal/parallel"
)

// Format returns a file in the standard layout, with LF line ends and no BOM.
// It refuses a file that does not parse.
func Format(name string, text []byte) ([]byte, []source.Finding) {
	text = syntax.Clean(text)
	if _, findings := syntax.File(name, text); findings != nil {
		return nil, findings
	}
	formatted := bytes.TrimRight(hclwrite.Format(text), " \n")
	if len(formatted) == 0 {
		return formatted, nil
	}
	return append(formatted, '\n'), nil
}

// FormatAll returns the routine and test files that Format changes, with their
// new content. Sources has the text of those that it refuses.
func FormatAll(files fs.FS) (changed []File, sources *source.Map, findings []source.Finding) {
	sources = &source.Map{Files: map[string][]byte{}}
	routines, tests, err := SourceFiles(files)
	if err != nil {
		return nil, sources, []source.Finding{source.Error(hcl.Range{}, "the project cannot be listed: "+err.Error(), "")}
	}
	names := slices.Concat(routines, tests)
	type outcome struct {
		text, formatted []byte
		refusals        []source.Finding
	}
	outcomes := make([]outcome, len(names))
	parallel.Each(len(names), func(i int) {
		o := &outcomes[i]
		text, err := ReadSource(files, names[i])
		if err != nil {
			o.refusals = []source.Finding{source.Error(syntax.Start(names[i]), err.Error(), "")}
			return
		}
		o.text = text
		o.formatted, o.refusals = Format(names[i], text)
	})
	for i, o := range outcomes {
		if o.refusals != nil {
			sources.Files[names[i]], findings = syntax.Clean(o.text), append(findings, o.refusals...)
		} else if !bytes.Equal(o.formatted, o.text) {
			changed = append(changed, File{names[i], o.formatted})
		}
	}
	return changed, sources, findings
}
