package lint

import (
	"strings"
	"unicode"
)

// token is a credential that its shape gives away.
type token struct {
	text, kind string
	offset     int
}

// shortestToken is the length of the shortest shape in tokenKind.
const shortestToken = 20

// findTokens reads a text once, and looks closer only at long words and at URLs.
func findTokens(text string) []token {
	var tokens []token
	for end := 0; end < len(text); end++ {
		start := end
		for end < len(text) && isTokenByte(text[end]) {
			end++
		}
		word, rest := text[start:end], text[end:]
		if len(word) >= shortestToken {
			if kind := tokenKind(word, text[:start]); kind != "" {
				tokens = append(tokens, token{word, kind, start})
			}
		}
		if strings.HasPrefix(rest, "://") {
			if password, offset := passwordInURL(rest); isPassword(password) {
				tokens = append(tokens, token{password, "A URL's password", end + offset})
			}
		}
		if word == "PRIVATE" && holdsPrivateKey(rest) {
			tokens = append(tokens, token{"PRIVATE KEY", "A private key", start})
		}
	}
	return tokens
}

func isTokenByte(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' || b == '_' || b == '-'
}

func tokenKind(word, before string) string {
	starts := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if strings.HasPrefix(word, prefix) {
				return true
			}
		}
		return false
	}
	hasDigit, hasUpper := strings.ContainsAny(word, "0123456789"), strings.ContainsFunc(word, unicode.IsUpper)
	switch {
	case starts("AKIA", "ASIA") && len(word) == 20 && word == strings.ToUpper(word) && !strings.ContainsAny(word, "-_"):
		return "An AWS access key"
	case starts("ghp_", "gho_", "ghs_", "ghu_", "ghr_") && len(word) >= 24 && !strings.Contains(word[4:], "_") && !isPlaceholder(word[4:]):
		return "A GitHub token"
	case !hasDigit && !hasUpper || isPlaceholder(word):
		return ""
	case starts("xoxb-", "xoxp-", "xoxa-", "xoxr-", "xapp-"):
		return "A Slack token"
	case starts("github_pat_"):
		return "A GitHub token"
	case starts("glpat-"):
		return "A GitLab token"
	case starts("sk_live_", "rk_live_", "sk_test_", "whsec_"):
		return "A Stripe key"
	case starts("sk-ant-", "sk-proj-"), starts("sk-") && strings.Count(word, "-") == 1, starts("AIza") && len(word) == 39:
		return "An API key"
	case strings.HasSuffix(before, "Bearer "):
		return "A bearer token"
	case strings.Contains(before[max(0, len(before)-64):], "hooks.slack.com/services/") && strings.HasSuffix(before, "/"):
		return "A Slack webhook's key"
	}
	return ""
}

// passwordInURL returns the password in "://user:password@host", and its offset.
func passwordInURL(rest string) (string, int) {
	authority := rest[len("://"):]
	if end := strings.IndexAny(authority, "/?# \t\n\"'"); end >= 0 {
		authority = authority[:end]
	}
	colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 || at < colon {
		return "", 0
	}
	return authority[colon+1 : at], len("://") + colon + 1
}

// holdsPrivateKey reports whether a PEM header goes on with the key itself.
func holdsPrivateKey(rest string) bool {
	const shortestLine = 16
	body, found := strings.CutPrefix(rest, " KEY-----")
	body = strings.TrimSpace(strings.TrimPrefix(body, `\n`))
	return found && len(body) >= shortestLine && !strings.ContainsAny(body[:shortestLine], " \"'$-\n")
}

// isPassword reports whether a value could be a password itself, and is not a
// pointer to one or a blank to fill in.
func isPassword(value string) bool {
	const shortest = 4
	return len(value) >= shortest && !strings.ContainsAny(value[:1], "$/~<%{*-") && !strings.Contains(value, "${") && !isPlaceholder(value)
}

func isPlaceholder(value string) bool {
	lower := strings.ToLower(value)
	switch lower {
	case "password", "pass", "secret", "true", "false", "null", "none":
		return true
	}
	return strings.Contains(lower, "your") || strings.Contains(lower, "placeholder") || strings.Trim(lower, "x.*") == ""
}
