package bus

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
)

// errBadURL does not quote the URL, which may hold a password.
var errBadURL = errors.New("the NATS URL is not of the form nats://[user:password@]host[:port] (or tls, ws, wss); " +
	"percent-encode special characters in a password")

func (b *Bus) connectOutside(urls, credsFile string) (err error) {
	if b.url, err = withoutCredentials(urls); err != nil {
		return err
	}
	options := []nats.Option{nats.RetryOnFailedConnect(true)}
	if credsFile != "" {
		creds, err := os.ReadFile(credsFile)
		if err != nil {
			return fmt.Errorf("read the NATS credentials: %w", err)
		}
		if _, err := nkeys.ParseDecoratedUserNKey(creds); err != nil {
			return fmt.Errorf("%s is not a NATS credentials file: %w", credsFile, err)
		}
		options = append(options, nats.UserCredentials(credsFile))
	}
	return b.connect(urls, options...)
}

// withoutCredentials checks a list of server URLs and returns it fit to show.
func withoutCredentials(urls string) (string, error) {
	var shown []string
	for i, text := range strings.Split(urls, ",") {
		text = strings.TrimSpace(text)
		if !strings.Contains(text, "://") {
			if i > 0 && strings.Contains(text, "@") {
				return "", errBadURL // the rest of a password with a comma in it
			}
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) ||
			strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return "", errBadURL
		}
		shown = append(shown, u.Scheme+"://"+u.Host)
	}
	return strings.Join(shown, ","), nil
}
