package api

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"ravi/runtime/engine"
	"ravi/runtime/store"
)

// SocketScheme starts the Server that leads to a runner's socket.
const SocketScheme = "unix:"

// Target says which store a client is for.
type Target struct {
	// State is a state directory or a PostgreSQL URL. Server, where set, is used in its place.
	State  string
	Server string
	Token  string
	// AllowHTTP lets the token go to another machine in clear text.
	AllowHTTP bool
	// Person is who the writes are recorded under, where no token says.
	Person string
}

// Client reaches a store: through its runner when one is up, and by itself when
// none is. It is not safe for concurrent use.
type Client struct {
	remote *remote

	state   string
	caller  Caller
	service *Service
}

// Connect returns a client. It opens and creates nothing yet.
func Connect(target Target) (*Client, error) {
	if target.Server != "" {
		socket, isSocket := strings.CutPrefix(target.Server, SocketScheme)
		if !isSocket {
			remote, err := newNetworkRemote(target)
			if err != nil {
				return nil, err
			}
			return &Client{remote: remote}, nil
		}
		return &Client{remote: newSocketRemote(socket, target)}, nil
	}
	c := &Client{state: target.State, caller: Owner(target.Person)}
	if socket, found := findSocket(target.State); found && !store.IsPostgres(target.State) {
		c.remote = newSocketRemote(socket, Target{Person: target.Person})
	}
	return c, nil
}

// Within returns a client of a service in this process.
func Within(service *Service, by Caller) *Client { return &Client{service: service, caller: by} }

// Owner is a person with access to the state directory.
func Owner(person string) Caller {
	return Caller{Role: RoleOwner, Caller: engine.Caller{Actor: store.Actor{Type: store.ActorCLI, ID: cmp.Or(person, "unknown")}}}
}

// local opens the store. Where there is none, and none is to be created, an empty one stands in.
func (c *Client) local(ctx context.Context, create bool) (*Service, error) {
	if c.service != nil && c.service.isStandIn && create {
		if err := c.Close(); err != nil {
			return nil, err
		}
	}
	if c.service != nil {
		return c.service, nil
	}
	open := store.Open
	if create {
		open = store.Create
	}
	s, err := open(ctx, c.state)
	isStandIn := errors.Is(err, store.ErrNoStore)
	if isStandIn {
		s, err = store.InMemory(ctx)
	}
	if err != nil {
		return nil, err
	}
	c.service = &Service{Store: s, Worlds: &engine.Worlds{}, Now: WallClock, isStandIn: isStandIn}
	return c.service, nil
}

// Close closes what the client opened.
func (c *Client) Close() error {
	if c.remote != nil {
		c.remote.client.CloseIdleConnections()
	}
	if c.state == "" || c.service == nil {
		return nil
	}
	s := c.service.Store
	c.service = nil
	return s.Close()
}

// WallClock is the time with no monotonic reading, so that differences follow
// the wall clock through a jump or a sleep.
func WallClock() time.Time { return time.Now().Round(0) }
