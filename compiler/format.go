package compiler

import (
	"bytes"
	"io/fs"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"ravi/compiler/source"
	"ravi/compiler/syntax"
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
	for _, name := range append(routines, tests...) {
		text, err := ReadSource(files, name)
		if err != nil {
			findings = append(findings, source.Error(syntax.Start(name), err.Error(), ""))
		} else if formatted, refusals := Format(name, text); refusals != nil {
			sources.Files[name], findings = syntax.Clean(text), append(findings, refusals...)
		} else if !bytes.Equal(formatted, text) {
			changed = append(changed, File{name, formatted})
		}
	}
	return changed, sources, findings
}
