package mask

import "bytes"

// Document returns text with the secrets hidden. Where isJSON says that it is
// JSON, it still is afterwards: strings are masked inside their quotes, and a
// number that holds a secret becomes a string.
func (m Masker) Document(text []byte, isJSON func([]byte) bool) []byte {
	spans := m.find(text, false)
	if len(spans) == 0 {
		return text
	}
	if isJSON(text) {
		spans = fitToTokens(text, spans)
	}
	return replace(nil, text, spans, 0, len(text))
}

// fitToTokens widens spans to whole escapes and bare values, and takes JSON's
// punctuation out of them.
func fitToTokens(text []byte, spans []span) []span {
	const punctuation = "{}[],: \t\r\n"
	var fitted []span
	inString := false
	for at, size := 0, 0; at < len(text) && len(spans) > 0; at += size {
		size = 1
		switch c := text[at]; {
		case c == '"':
			inString = !inString
			continue
		case inString && c == '\\':
			_, size = unescapeJSON(nil, text[at:])
		case !inString:
			if size = bytes.IndexAny(text[at:], punctuation); size < 0 {
				size = len(text) - at
			} else if size == 0 {
				size = 1
				continue
			}
		}
		for len(spans) > 0 && spans[0].end <= at {
			spans = spans[1:]
		}
		if len(spans) == 0 || spans[0].start >= at+size {
			continue
		}
		switch last, label := len(fitted)-1, spans[0].label; {
		case !inString:
			fitted = append(fitted, span{at, at + size, `"` + label + `"`})
		case last >= 0 && fitted[last].end == at && fitted[last].label == label:
			fitted[last].end += size
		default:
			fitted = append(fitted, span{at, at + size, label})
		}
	}
	return fitted
}
