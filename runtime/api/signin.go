package api

import "ravi/schema/fault"

// Link is an address for a browser.
type Link struct {
	URL string `json:"url"`
}

// SignIn returns a link that signs the caller in to the web page, once.
var SignIn = Op[None, Link]{name: "signin", role: RoleOwner, do: func(c *call, _ None) (link Link, err error) {
	if c.Runner != nil {
		link.URL = c.Runner.SignInLink(c.by.Actor.ID)
	}
	if link.URL == "" {
		err = fault.New(fault.Unavailable, "no runner on this machine serves the web page").
			Try("Start one with ravi serve, or sign in with a token from: ravi tokens add")
	}
	return link, err
}}
