package sheet

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"

	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
	"ravi/schema/suggest"
)

// mostTitles is how many lines of text may stand above the header.
const mostTitles = 10

var separatorLine = regexp.MustCompile(`(?i)^"?sep=([^"\r\n])"?[,;\t]*$`)

// header is the line that names the columns.
type header struct {
	line      int
	separator rune
	names     []string
	// known counts the names that the base has.
	known int
}

// findHeader returns the first line that names a field, and the text below it.
func findHeader(text []byte, base *schema.Base) (h header, body []byte, err error) {
	separators, number, titles := ",;\t|", 0, 0
	var first header
	for body = text; len(body) > 0 && titles <= mostTitles; {
		var line []byte
		line, body, _ = bytes.Cut(body, []byte{'\n'})
		line, number = bytes.TrimSuffix(line, []byte{'\r'}), number+1
		if declared := separatorLine.FindSubmatch(line); declared != nil {
			separators = string(declared[1])
			continue
		}
		if len(bytes.Trim(line, separators+` "`)) == 0 {
			continue
		}
		h = bestSplit(line, separators, base)
		if h.line = number; h.known > 0 {
			return h, body, nil
		}
		if titles++; titles == 1 {
			first = h
		}
	}
	if titles == 0 {
		return h, nil, fault.New(fault.InvalidInput, "it is empty")
	}
	return h, nil, fault.New(fault.InvalidInput, "line %d: no header names a field of base %s; this line has %.200q", first.line, base.Name, first.names).
		Try("Start with a line of field names: " + strings.Join(base.FieldNames(), ", "))
}

func bestSplit(line []byte, separators string, base *schema.Base) (best header) {
	for _, separator := range separators {
		reader := csv.NewReader(bytes.NewReader(line))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, separator != '\t'
		names, _ := reader.Read() // a line that cannot be read names nothing
		h := header{separator: separator, names: names}
		for _, name := range names {
			if len(namesLike(name, base)) > 0 {
				h.known++
			}
		}
		if h.known > best.known || h.known == best.known && len(names) > len(best.names) {
			best = h
		}
	}
	return best
}

// namesLike returns the names of a row that a column's title may mean.
func namesLike(title string, base *schema.Base) []string {
	names := slices.Concat(base.FieldNames(), schema.RowBuiltins)
	if title = strings.TrimSpace(title); slices.Contains(names, title) {
		return []string{title}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !strings.EqualFold(bare(name), bare(title)) })
}

// bare leaves out what stands between a name's words.
func bare(name string) string {
	return strings.Join(strings.Fields(strings.NewReplacer("_", "", "-", "").Replace(expr.Canonical(name))), "")
}

// fields returns each column's field: nil where it has no title, or is one that ravi itself fills.
func (h header) fields(base *schema.Base) ([]*schema.Field, error) {
	fields := make([]*schema.Field, len(h.names))
	for i, title := range h.names {
		if strings.TrimSpace(title) == "" {
			continue
		}
		names := namesLike(title, base)
		switch {
		case len(names) == 0:
			return nil, refuse(h.line, i, "base %s has no field %q", base.Name, title).
				Suggest(suggest.Nearest(title, base.FieldNames())).Try("Rename the column, or remove it.")
		case len(names) > 1:
			return nil, refuse(h.line, i, "%q could be %s", title, strings.Join(names, " or "))
		}
		field := base.Field(names[0])
		if earlier := slices.Index(fields, field); field != nil && earlier >= 0 {
			return nil, refuse(h.line, i, "column %d is field %s already", earlier+1, field.Name)
		}
		fields[i] = field
	}
	return fields, nil
}
