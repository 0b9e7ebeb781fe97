package lint

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// SecretRule is the rule whose findings point at a literal secret.
const SecretRule = "literal-secret"

const masked = "[secret]"

var privateKey = regexp.MustCompile(`(?s)(PRIVATE KEY-----).*?(-----END[A-Z ]*PRIVATE KEY-----|$)`)

// Secrets returns the literal secrets of a project, waived or not.
func Secrets(in Input) []string {
	c := newChecker(in)
	c.check([]Rule{literalSecret()})
	return slices.Collect(maps.Keys(c.secrets))
}

// Mask returns a function that takes out of a text the given secrets, and
// whatever has the shape of one.
func Mask(secrets []string) func(string) string {
	known := replacerOf(secrets)
	return func(text string) string {
		var shaped []string
		for _, t := range findTokens(text) {
			shaped = append(shaped, t.text)
		}
		if shaped == nil {
			return known.Replace(text)
		}
		text = privateKey.ReplaceAllString(text, "${1}"+masked+"${2}")
		return known.Replace(replacerOf(shaped).Replace(text))
	}
}

func replacerOf(secrets []string) *strings.Replacer {
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, secret := range slices.SortedFunc(slices.Values(secrets), longestFirst) {
		if secret != "" {
			pairs = append(pairs, secret, masked)
		}
	}
	return strings.NewReplacer(pairs...)
}

// maskSecrets takes the secrets out of the findings that quote a value.
func (c *checker) maskSecrets() {
	if len(c.secrets) == 0 {
		return
	}
	mask := Mask(slices.Collect(maps.Keys(c.secrets)))
	for i := range c.findings {
		if f := &c.findings[i]; f.Fix != secretFix {
			f.Message, f.Fix = mask(f.Message), mask(f.Fix)
		}
	}
}
