package runner

import (
	"context"
	"errors"

	"ravi/runtime/store"
	"ravi/schema/fault"
)

// Migrate copies the SQLite store of a state directory, on which no runner may
// be up, into an empty PostgreSQL store.
func Migrate(ctx context.Context, dir, url string) ([]store.TableSize, error) {
	if store.IsPostgres(dir) || !store.IsPostgres(url) {
		return nil, fault.New(fault.Usage, "migrate goes from the directory that --state names to the postgres:// URL that --to names")
	}
	source, err := store.Open(ctx, dir)
	if errors.Is(err, store.ErrNoStore) {
		return nil, fault.New(fault.ProjectNotFound, "there is no store in %s", dir).Try("Check --state.")
	} else if err != nil {
		return nil, err
	}
	defer source.Close()
	lock, err := lockState(dir, "Stop it first.")
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	target, err := store.Create(ctx, url)
	if err != nil {
		return nil, err
	}
	defer target.Close()
	return source.CopyTo(ctx, target)
}
