package expr

import (
	"regexp"
	"strings"
	"sync"
)

const (
	maxCachedPatterns = 4096
	maxCachedLength   = 1024
)

// patterns saves compiling a regular expression for each event. It changes no result.
var patterns = patternCache{compiled: map[string]*regexp.Regexp{}}

type patternCache struct {
	mutex    sync.Mutex
	compiled map[string]*regexp.Regexp
}

func (c *patternCache) compile(pattern string) (*regexp.Regexp, error) {
	c.mutex.Lock()
	re := c.compiled[pattern]
	c.mutex.Unlock()
	if re != nil {
		return re, nil
	}
	// A copy, so that the cache does not keep alive the event that the pattern came in.
	pattern = strings.Clone(pattern)
	re, err := regexp.Compile(pattern)
	if err != nil || len(pattern) > maxCachedLength {
		return re, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for victim := range c.compiled {
		if len(c.compiled) < maxCachedPatterns {
			break
		}
		delete(c.compiled, victim)
	}
	c.compiled[pattern] = re
	return re, nil
}

func matches(c call) (Value, error) {
	re, err := c.pattern(Canonical(c.text(1)), len(c.args[0].raw), 1)
	if err != nil {
		return Value{}, err
	}
	return Bool(re.MatchString(Canonical(c.text(0)))), nil
}

// replacePattern is ReplaceAllString with a bound on the result.
func (c call) replacePattern(text, pattern, replacement string) (Value, error) {
	// Finding every match can read the rest of the text once for each.
	re, err := c.pattern(pattern, len(text), 1+len(text)/16)
	if err != nil {
		return Value{}, err
	}
	found := re.FindAllStringSubmatchIndex(text, maxTurns+1)
	if len(found) > maxTurns {
		return Value{}, errTooManyTurns
	}
	var out []byte
	done, references := 0, strings.Count(replacement, "$")
	for _, match := range found {
		if err := checkSize(len(out) + references*(match[1]-match[0])); err != nil {
			return Value{}, err
		}
		out = re.ExpandString(append(out, text[done:match[0]]...), replacement, text, match)
		done = match[1]
	}
	return Text(string(out) + text[done:]), nil
}
