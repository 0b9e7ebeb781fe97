package lsp

import (
	"context"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

func (s *server) definition(_ context.Context, params *protocol.DefinitionParams) ([]protocol.Location, error) {
	c, v := s.locate(params.TextDocumentPositionParams)
	if c == nil {
		return nil, nil
	}
	target, _ := find(v.symbolsAt(c), c.name())
	// On the base of base.posts, the way is to posts.
	if f := c.block.file; target.at.file == nil && c.role == inExpression && c.path == nil && c.word.end < len(f.clean) && f.clean[c.word.end] == '.' {
		c = f.cursorAt(c.word.end + 1)
		target, _ = find(v.symbolsAt(c), c.name())
	}
	if target.at.file == nil {
		return nil, nil
	}
	return []protocol.Location{{URI: uri.File(target.at.file.path), Range: target.at.file.rangeOf(target.at.span, s.client.encoding)}}, nil
}
