package storetest

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

const (
	// ServerVariable holds the URL of a server that all tests share. It must have a query.
	ServerVariable = "RAVI_TEST_POSTGRES"
	// StoreVariable makes New use PostgreSQL when it is "postgres".
	StoreVariable = "RAVI_TEST_STORE"
)

// OnPostgres reports whether New uses PostgreSQL.
func OnPostgres() bool { return os.Getenv(StoreVariable) == "postgres" }

// OwnServer starts a server that ends with the test. Where none is installed the
// test is skipped, except in CI, where it fails.
func OwnServer(t testing.TB) *Server {
	t.Helper()
	server, err := StartServer()
	if errors.Is(err, ErrNotInstalled) && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return server
}

// PostgresURL returns the URL of an empty schema that is dropped when the test ends.
func PostgresURL(t testing.TB) string {
	t.Helper()
	server := os.Getenv(ServerVariable)
	if server == "" {
		return OwnServer(t).URL
	}
	name := "test_" + strings.ToLower(rand.Text())
	Exec(t, server, "CREATE SCHEMA "+name)
	t.Cleanup(func() { Exec(t, server, "DROP SCHEMA "+name+" CASCADE") })
	return server + "&search_path=" + name
}

// Exec runs a statement, and returns how many rows it found or touched.
func Exec(t testing.TB, url, statement string) int64 {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	tag, err := conn.Exec(ctx, statement)
	if err != nil {
		t.Fatal(err)
	}
	return tag.RowsAffected()
}
