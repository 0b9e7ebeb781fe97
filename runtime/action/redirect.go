package action

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
)

const maxRedirects = 10

// follows reports whether a response sends this call on to another address.
func (c *call) follows(response *http.Response) bool {
	if response.Header.Get("Location") == "" {
		return false
	}
	switch response.StatusCode {
	case http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther:
		return c.method == http.MethodGet || c.method == http.MethodHead
	}
	return false
}

// redirect points the call at a response's Location. Headers that are dropped
// on the way to another host stay dropped.
func (c *call) redirect(response *http.Response, secretBody bool) error {
	next, err := response.Location()
	if err != nil || next.Scheme != "http" && next.Scheme != "https" {
		return errors.New("redirected to an address that is not http:// or https://")
	}
	if !sameHost(c.url, next) {
		if secretBody {
			return errors.New("redirected to another host, to which a body that holds a secret is not sent")
		}
		kept := http.Header{"User-Agent": {"ravi"}}
		if c.body != "" {
			kept["Content-Type"] = c.header["Content-Type"]
		}
		c.header = kept
	}
	c.url = next
	return nil
}

// sameHost counts another port, or a step down from HTTPS, as another host.
func sameHost(from, to *url.URL) bool {
	upgrade := from.Scheme == "http" && port(from) == "80" && to.Scheme == "https" && port(to) == "443"
	return strings.EqualFold(from.Hostname(), to.Hostname()) && (upgrade || from.Scheme == to.Scheme && port(from) == port(to))
}

func port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}
