package main_test

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/schema/expr"
)

const remoteProject = `project "shop" {}
base "orders" {
  field "ok" {
    type      = "approval"
    approvers = ["ci", "work.go"]
  }
}
routine "work" {
  cron "go" {
    every = "24h"
    shell "it" { script = "go.sh" }
  }
  trigger "heard" {
    topic = "shop.in"
    waive = { missing-sweep = "A test." }
    insert "it" {
      base   = base.orders
      values = {}
    }
  }
}
webhook "in" {
  verify = "bearer"
  secret = secret.IN
  topic  = "shop.in"
}
`

func lenient(project string) string {
	return strings.Replace(project, "{}", `{ lint = { missing-owner = "off", missing-on-error = "off", missing-idempotency = "off" } }`, 1)
}

func listenerOf(h *ravitest.Home) string { return h.JSON("status").Get("runner", "url").String() }

func fetch(t *testing.T, method, url, body string, headers ...string) (status int, answer string) {
	t.Helper()
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(content)
}

// loopbackCertificate writes the certificate that httptest has for 127.0.0.1.
func loopbackCertificate(t *testing.T, h *ravitest.Home) (cert, key string) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	der, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	h.Write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	h.Write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})))
	return filepath.Join(h.Dir, "cert.pem"), filepath.Join(h.Dir, "key.pem")
}

func TestPlanAndApplyFromElsewhere(t *testing.T) {
	t.Parallel()
	for _, scheme := range []string{"http", "https"} {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			host := ravitest.New(t, nil)
			ci := ravitest.New(t, map[string]string{"main.hcl": lenient(remoteProject), "go.sh": `#!/bin/sh
set -e
ravi bases rows add orders --set ok=pending
ravi bases rows update orders r_1 --set ok=approved --last-write-wins 2>&1 | grep "a listed person decides"
`})
			cert, key := loopbackCertificate(t, host)
			args := []string{"--log-format", "json", "--listen", "127.0.0.1:0"}
			if scheme == "https" {
				args = append(args, "--tls-cert", cert, "--tls-key", key)
			}
			runner, token := host.Serve(args...), strings.TrimSpace(host.Run("tokens", "add", "ci", "--role", "apply"))
			url := listenerOf(host)
			if !strings.HasPrefix(url, scheme+"://") || !strings.Contains(runner.Log(), `"url":"`+url+`"`) {
				t.Fatalf("it listens at %q", url)
			}
			ci.Env = append(ci.Env, "RAVI_SERVER="+url, "RAVI_TOKEN="+token)
			if scheme == "https" {
				if refusal := ci.Try("", "status"); !strings.Contains(refusal.Stderr, "not trusted") {
					t.Errorf("an unknown certificate: %+v", refusal)
				}
				if runtime.GOOS == "darwin" {
					t.Skip("macOS trusts only its keychain")
				}
				ci.Env = append(ci.Env, "SSL_CERT_FILE="+cert)
			}
			ci.Run("plan", "--out", "saved.plan")
			ci.Run("apply", "saved.plan")
			ci.Run("plan", "--check")
			ci.Run("cron", "run", "work.go", "--execute")
			ci.AwaitTotal(1, "runs", "list", "--state", "succeeded")
			ci.Run("bases", "rows", "update", "orders", "r_1", "--set", "ok=approved", "--last-write-wins")
			host.Run("tokens", "rm", "ci")
			for _, c := range []struct {
				got  expr.Value
				want string
			}{
				{ci.JSON("plan").Get("error", "code"), "UNAUTHORIZED"},
				{host.JSON("revisions").Get("items", "0", "author"), "ci"},
				{host.JSON("audit", "--fields", "by,op,target").Get("items"),
					`[{"by":"tester","op":"tokens.rm","target":"ci"},{"by":"ci","op":"jobs.run","target":"shop/work.go"},{"by":"tester","op":"tokens.add","target":"ci"}]`},
			} {
				if c.got.String() != c.want {
					t.Errorf("got %s, want %s", c.got, c.want)
				}
			}
			assertNotStored(t, host, token)
		})
	}
}

func assertNotStored(t *testing.T, h *ravitest.Home, texts ...string) {
	t.Helper()
	copied := filepath.Join(t.TempDir(), "copy.db")
	h.Run("backup", copied)
	content, err := os.ReadFile(copied)
	for _, text := range texts {
		if err != nil || strings.Contains(string(content), text) {
			t.Errorf("the store holds %q, or: %v", text, err)
		}
	}
}

func TestOnlyTheDefaultAddressGivesWay(t *testing.T) {
	t.Parallel()
	first, second := ravitest.New(t, nil), ravitest.New(t, nil)
	first.Serve()
	second.Serve()
	taken := strings.TrimPrefix(listenerOf(second), "http://")
	if result := ravitest.New(t, nil).Try("", "serve", "--listen", taken); result.Code != 1 || !strings.Contains(result.Stderr, "already in use") {
		t.Errorf("got %+v", result)
	}
}

func TestMetricsNeedATokenAndHaveAllThatTheDocsName(t *testing.T) {
	t.Parallel()
	h := ravitest.New(t, map[string]string{"main.hcl": lenient(remoteProject), "go.sh": "#!/bin/sh\n"})
	h.Write("secrets/OTHER", "x")
	h.Serve("--apply", ".", "--secrets-dir", "secrets", "--listen", "127.0.0.1:0")
	url, token := listenerOf(h), strings.TrimSpace(h.Run("tokens", "add", "prometheus"))
	for path, want := range map[string]int{"/healthz": 200, "/metrics": 401, "/v1/status": 401} {
		if got, _ := fetch(t, http.MethodGet, url+path, ""); got != want {
			t.Errorf("%s answers %d", path, got)
		}
	}
	for _, c := range []struct {
		secret string
		want   int
	}{{"", 503}, {"s3cret", 200}, {"s3cret", 200}} {
		h.Write("secrets/IN", c.secret+"\n")
		if got, answer := fetch(t, http.MethodPost, url+"/hooks/shop/in", "{}", "Authorization", "Bearer "+c.secret, "Idempotency-Key", "1"); got != c.want {
			t.Errorf("the secret %q: %d %s", c.secret, got, answer)
		}
	}
	h.AwaitTotal(1, "runs", "list", "--state", "succeeded")
	_, metrics := fetch(t, http.MethodGet, url+"/metrics", "", "Authorization", "Bearer "+token)
	wanted := []string{
		`ravi_job_runs{address="work.heard",project="shop",state="succeeded"} 1`, `ravi_intake_up{topic="shop.in"} 1`,
		`ravi_job_work_total{address="work.heard",outcome="duplicate",project="shop"} 1`, `ravi_webhook_requests_total{outcome="refused",project="shop",webhook="in"} 1`,
	}
	for _, page := range []string{"alerts.yml", "operating.md"} {
		for _, name := range regexp.MustCompile(`\bravi_\w+`).FindAllString(readFile(t, "../../docs/"+page), -1) {
			wanted = append(wanted, "# TYPE "+name+" ")
		}
	}
	for _, want := range wanted {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
}

func TestACollectedLogHoldsNoSignInLink(t *testing.T) {
	t.Parallel()
	asJSON, inJournal := ravitest.New(t, nil), ravitest.New(t, nil)
	inJournal.Env = append(inJournal.Env, "JOURNAL_STREAM=8:1234")
	for _, r := range []*ravitest.Runner{asJSON.Serve("--log-format", "json"), inJournal.Serve()} {
		if strings.Contains(r.Log(), "signin") {
			t.Error(r.Log())
		}
	}
}

func TestAMissingSecretsDirectoryIsRefused(t *testing.T) {
	t.Parallel()
	wantResult(t, ravitest.New(t, nil).Try("", "serve", "--secrets-dir", "nowhere"), 2, "--secrets-dir", "nowhere")
}
