package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"ravi/compiler/source"
)

// mostTrials bounds the compilations that one request for fixes may cause.
const mostTrials = 12

// quickFixes offers only what it has tried: with the fix the finding is gone,
// and the compiler has nothing new to say.
func (s *server) quickFixes(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CodeAction, error) {
	f, e := s.workspace.buffer(params.TextDocument.URI), s.client.encoding
	if only := params.Context.Only; f == nil || len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return nil, nil
	}
	// It compiles, so other requests must not wait for it.
	jsonrpc2.Async(ctx)
	checked := s.workspace.check()
	p := checked.projects[f.path]
	if checked.buffers[f.path] != f {
		return nil, protocol.ErrContentModified
	} else if p == nil {
		return nil, nil
	}
	// Whole lines count, since editors ask from wherever the cursor is on a marked line.
	asked := span{f.line(f.offset(params.Range.Start, e)).start, f.line(f.offset(params.Range.End, e)).end}
	v, trials := p.view(checked.buffers), 0
	var actions []protocol.CodeAction
	for _, finding := range p.findings {
		at := p.placeOf(finding)
		if orZero(at.file).path != f.path || at.end < asked.start || asked.end < at.start || trials >= mostTrials {
			continue
		}
		for _, fix := range v.fixesFor(finding.Rule, at) {
			if ctx.Err() != nil {
				return nil, protocol.ErrRequestCancelled
			}
			if trials++; trials > mostTrials {
				break
			}
			target, text := fix.at.file, fix.applied()
			if !cures(p, s.load(p.dir, checked.buffers.with(newFile(target.path, text)), p), finding) {
				continue
			}
			actions = append(actions, protocol.CodeAction{
				Title: fix.title, Kind: new(protocol.CodeActionKindQuickFix), Diagnostics: []protocol.Diagnostic{p.diagnostic(finding, e)},
				Edit: &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{uri.File(target.path): target.edits(target.clean, text, e)}},
			})
		}
	}
	return actions, nil
}

func cures(before, after *project, finding source.Finding) bool {
	change := func(matches func(source.Finding) bool) int { return after.count(matches) - before.count(matches) }
	same := change(func(f source.Finding) bool {
		return f.Rule == finding.Rule && f.Address == finding.Address && f.Message == finding.Message
	})
	errors := change(func(f source.Finding) bool { return f.Rule == source.CompileRule })
	return same < 0 && (errors < 0 || errors == 0 && finding.Rule != source.CompileRule)
}

func (p *project) count(matches func(source.Finding) bool) (n int) {
	for _, finding := range p.findings {
		if matches(finding) {
			n++
		}
	}
	return n
}
