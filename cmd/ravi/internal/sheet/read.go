package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// Read calls take with each row as an object of fields, and the line that it starts on.
func Read(text []byte, base *schema.Base, take func(line int, values expr.Value)) error {
	if !bytes.Contains(text, []byte{'\n'}) {
		text = bytes.ReplaceAll(text, []byte{'\r'}, []byte{'\n'})
	}
	if err := checkText(text); err != nil {
		return err
	}
	h, body, err := findHeader(text, base)
	if err != nil {
		return err
	}
	fields, err := h.fields(base)
	if err != nil {
		return err
	}
	if !bytes.HasSuffix(text[:len(text)-len(body)], []byte("\r\n")) {
		body = keepQuotedCRLF(body)
	}
	r := rowReader{csv.NewReader(bytes.NewReader(body)), h, fields}
	r.Comma, r.TrimLeadingSpace, r.FieldsPerRecord, r.ReuseRecord = h.separator, h.separator != '\t', -1, true
	return r.each(take)
}

func checkText(text []byte) error {
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) {
			return fault.New(fault.InvalidInput, "line %d: the text is not UTF-8", number).Try(`Save the file as "CSV UTF-8".`)
		}
	}
	return nil
}

// keepQuotedCRLF doubles the CR that encoding/csv takes off each line. In a file
// whose lines end in LF, one within a cell belongs to the text.
func keepQuotedCRLF(body []byte) []byte {
	if !bytes.Contains(body, []byte("\r\n")) {
		return body
	}
	kept, isQuoted := make([]byte, 0, len(body)), false
	for i, b := range body {
		if isQuoted = isQuoted != (b == '"'); isQuoted && b == '\n' && body[i-1] == '\r' {
			kept = append(kept, '\r')
		}
		kept = append(kept, b)
	}
	return kept
}

type rowReader struct {
	*csv.Reader
	header header
	fields []*schema.Field
}

func (r rowReader) each(take func(int, expr.Value)) error {
	above := sums{}
	for {
		cells, err := r.Read()
		if broken, is := errors.AsType[*csv.ParseError](err); is {
			return refuse(r.header.line+broken.StartLine, len(cells), "%v", broken.Err).
				Try(`Put a cell that has a " between quotes, and write that one twice.`)
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if !slices.ContainsFunc(cells, isFilled) {
			continue
		}
		line, _ := r.FieldPos(0)
		line += r.header.line
		values, err := r.row(line, cells)
		if err != nil {
			return err
		}
		if above.areRepeatedBy(cells, values) {
			return refuse(line, slices.IndexFunc(cells, isFilled), "this line is the total of those above it").Try("Remove the line.")
		}
		above.add(values)
		take(line, values)
	}
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

func (r rowReader) row(line int, cells []string) (expr.Value, error) {
	names := r.header.names
	if len(cells) < len(names) && slices.ContainsFunc(names[len(cells):], isFilled) {
		return expr.Value{}, refuse(line, len(cells), "the line has %d of the header's %d columns", len(cells), len(names)).
			Try("Give it a cell for each column, even an empty one, or remove it if it is not a row.")
	}
	if slices.Equal(cells, names) && len(names) > 1 {
		return expr.Value{}, refuse(line, 0, "this is the header again").Try("Remove the line.")
	}
	members := make([]expr.Member, 0, len(cells))
	for i, cell := range cells {
		if i >= len(names) || !isFilled(names[i]) {
			if isFilled(cell) {
				return expr.Value{}, refuse(line, i, "%.80q has no header above it", cell).
					Try(fmt.Sprintf("Name the column, or put a cell that has a %q between quotes.", r.Comma))
			}
			continue
		}
		field := r.fields[i]
		if field == nil {
			continue
		}
		if field.Type == schema.NumberField && r.Comma == ';' {
			if groupedDigits.MatchString(cell) {
				return expr.Value{}, refuse(line, i, "in a file with semicolons, the mark in %s may stand for decimals or for thousands", cell).
					Try("Write thousands with no mark, and end decimals with one more 0.")
			}
			cell = decimalComma.ReplaceAllString(cell, "$1.$2")
		}
		value, err := valueOf(field, cell)
		if err != nil {
			return expr.Value{}, refuse(line, i, "%v", err)
		}
		if value.Exists() {
			members = append(members, expr.Member{Key: field.Name, Value: value})
		}
	}
	return expr.Object(members...), nil
}

func refuse(line, index int, format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidInput, "line %d, column %d: %s", line, index+1, fmt.Sprintf(format, args...))
}
