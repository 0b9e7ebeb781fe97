package lsp

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"
)

// locate returns the cursor of a request and its project, or nils for a file that is not ours.
func (s *server) locate(at protocol.TextDocumentPositionParams) (*cursor, *view) {
	f := s.workspace.buffer(at.TextDocument.URI)
	if f == nil {
		return nil, nil
	}
	return f.cursorAt(f.offset(at.Position, s.client.encoding)), s.workspace.view(f)
}

func (s *server) complete(_ context.Context, params *protocol.CompletionParams) (*protocol.CompletionList, error) {
	list := &protocol.CompletionList{Items: []protocol.CompletionItem{}}
	c, v := s.locate(params.TextDocumentPositionParams)
	if c == nil {
		return list, nil
	}
	f := c.block.file
	replaced := f.rangeOf(c.word, s.client.encoding)
	endsLine := strings.Trim(f.clean[c.word.end:max(c.word.end, f.line(c.word.end).end)], " \t}") == ""
	for i, symbol := range v.symbolsAt(c) {
		if set := c.block.attribute(symbol.name); c.role == inStatement && set != nil && set.nameAt != c.word {
			continue
		}
		edit := &protocol.TextEdit{Range: replaced, NewText: symbol.name}
		item := protocol.CompletionItem{Label: symbol.name, Kind: symbol.kind, TextEdit: edit, SortText: protocol.NewOptional(fmt.Sprintf("%06d", i))}
		if symbol.detail != "" {
			item.Detail.Set(symbol.detail)
		}
		if symbol.doc != "" {
			item.Documentation = plain(symbol.doc)
		}
		if isSnippet := strings.Contains(symbol.follows, "$"); endsLine && (!isSnippet || s.client.snippets) {
			if edit.NewText += symbol.follows; isSnippet {
				item.InsertTextFormat = protocol.InsertTextFormatSnippet
			}
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}

// plain keeps what a project says of itself from being read as Markdown.
func plain(text string) *protocol.MarkupContent {
	return &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: text}
}
