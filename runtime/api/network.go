package api

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"unicode"

	"ravi/schema/fault"
)

func newNetworkRemote(target Target) (*remote, error) {
	target.Token = strings.TrimSpace(target.Token)
	u, err := url.Parse(target.Server)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, fault.New(fault.Usage, "the server must be a URL that starts with https:// or http://")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return nil, fault.New(fault.Usage, "the server's URL takes no password, query or fragment").Try("Put the token in RAVI_TOKEN.")
	case strings.ContainsFunc(target.Token, unicode.IsControl):
		return nil, fault.New(fault.Usage, "RAVI_TOKEN must be one line")
	case u.Scheme == "http" && !target.AllowHTTP && !IsLoopback(u.Hostname()):
		return nil, fault.New(fault.Usage, "over http, the token would go to %s in clear text", u.Hostname()).
			Try("Use https. On a network that you trust, set RAVI_ALLOW_HTTP=1.")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if IsLoopback(u.Hostname()) {
		transport.Proxy = nil
	}
	client := &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return &remote{client: client, base: strings.TrimRight(u.String(), "/"), target: target}, nil
}

// IsLoopback reports whether a host's name or address stays on this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}
