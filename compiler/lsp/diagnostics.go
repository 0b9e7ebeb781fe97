package lsp

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"ravi/compiler/source"
	"ravi/schema"
)

// settle is how long a check waits for the keys that follow the one that asked for it.
const settle = 50 * time.Millisecond

// reports has the diagnostics of each file, by path.
type reports map[string]*protocol.PublishDiagnosticsParams

// publishChanges keeps the editor's diagnostics up to date, until the context ends.
func (s *server) publishChanges(ctx context.Context) {
	var shown reports
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(settle):
		}
		err := guarded(func() error {
			before := shown
			shown = s.workspace.check().reports(s.client.encoding)
			return s.publish(ctx, before, shown)
		})
		if err != nil {
			s.complain(ctx, err)
		}
	}
}

func (s *server) publish(ctx context.Context, before, after reports) error {
	changed := reports{}
	for path, report := range before {
		if after[path] == nil {
			changed[path] = &protocol.PublishDiagnosticsParams{URI: report.URI, Diagnostics: []protocol.Diagnostic{}}
		}
	}
	for path, report := range after {
		if !reflect.DeepEqual(report, before[path]) {
			changed[path] = report
		}
	}
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		if err := s.notify(ctx, protocol.MethodTextDocumentPublishDiagnostics, changed[path]); err != nil {
			return err
		}
	}
	return nil
}

// reports has one for each buffer in a project, if only to say that it is clean.
func (s *snapshot) reports(e encoding) reports {
	all := reports{}
	of := func(path string) *protocol.PublishDiagnosticsParams {
		if all[path] == nil {
			all[path] = &protocol.PublishDiagnosticsParams{URI: uri.File(path), Diagnostics: []protocol.Diagnostic{}}
			if buffer := s.buffers[path]; buffer != nil {
				all[path].Version.Set(buffer.version)
			}
		}
		return all[path]
	}
	seen := map[*project]bool{}
	for _, buffer := range slices.Sorted(maps.Keys(s.projects)) {
		p := s.projects[buffer]
		of(buffer)
		for _, finding := range p.findings {
			path := p.pathOf(finding.Range.Filename)
			if finding.Range.Filename == "" {
				// It has no place, so it stands at the top of each buffer.
				path = buffer
			} else if own := s.projects[path]; seen[p] || own != nil && own != p {
				continue
			}
			of(path).Diagnostics = append(of(path).Diagnostics, p.diagnostic(finding, e))
		}
		seen[p] = true
	}
	return all
}

// placeOf returns where a finding points, or nowhere.
func (p *project) placeOf(finding source.Finding) place {
	f := p.files[p.pathOf(finding.Range.Filename)]
	if f == nil {
		return place{}
	}
	// The file may have changed on disk since it was compiled.
	end := min(finding.Range.End.Byte, len(f.clean))
	return place{f, span{min(finding.Range.Start.Byte, end), end}}
}

func (p *project) diagnostic(finding source.Finding, e encoding) protocol.Diagnostic {
	d := protocol.Diagnostic{
		Severity: protocol.DiagnosticSeverityWarning, Code: protocol.String(finding.Rule), Source: protocol.NewOptional("ravi"),
		Message: protocol.String(strings.TrimSpace(finding.Message + "\n" + finding.Fix)),
	}
	if finding.Level == schema.LevelError {
		d.Severity = protocol.DiagnosticSeverityError
	}
	if at := p.placeOf(finding); at.file != nil {
		d.Range = at.file.rangeOf(at.span, e)
	}
	return d
}
