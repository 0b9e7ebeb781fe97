package lsp

import (
	"context"

	"go.lsp.dev/protocol"

	"ravi/compiler"
)

// format leaves a file that does not parse as it is: its diagnostics say why.
func (s *server) format(_ context.Context, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	f := s.workspace.buffer(params.TextDocument.URI)
	if f == nil {
		return nil, nil
	}
	formatted, parses := formatted(f.clean)
	if !parses {
		return nil, nil
	}
	return f.edits(f.uncomposed(), formatted, s.client.encoding), nil
}

func formatted(clean string) (string, bool) {
	text, findings := compiler.Format("", []byte(clean))
	return string(text), findings == nil
}
