package webhook

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"ravi/schema"
	"ravi/schema/fault"
)

func post(verify schema.Verification, secret string, now int64, body string, headers ...string) (delivery, fault.Code) {
	r := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	d, err := receive(verify, request{r, secret, time.Unix(now, 0)})
	if err != nil {
		return d, fault.Of(err).Code
	}
	return d, ""
}

// The example is from GitHub's "Validating webhook deliveries".
func TestGitHubsPublishedSignature(t *testing.T) {
	const signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	for body, want := range map[string]fault.Code{"Hello, World!": "", "Hello, World?": fault.Unauthorized, strings.Repeat("x", 1<<20+1): fault.LimitExceeded} {
		d, got := post("github", "It's a Secret to Everybody", 0, body, "X-Hub-Signature-256", signature, "X-GitHub-Event", "ping")
		if got != want || d.data.Exists() {
			t.Errorf("%.20s: got %q, want %q", body, got, want)
		}
	}
}

// The example is from Slack's "Verifying requests from Slack".
func TestSlacksPublishedSignatureHoldsForFiveMinutes(t *testing.T) {
	const body = "token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V&channel_name=foobar&user_id=U2CERLKJA" +
		"&user_name=roadrunner&command=%2Fwebhook-collect&text=&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands%2FT1DC2JH3J%2F397700885554" +
		"%2F96rGlfmibIGlgcZRskXaIFfN&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c"
	for skew, want := range map[int64]fault.Code{0: "", 300: "", 301: fault.Unauthorized, -301: fault.Unauthorized} {
		d, got := post("slack", "8f742231b10e8888abcd99yyyzzz85a5", 1531420618+skew, body,
			"X-Slack-Request-Timestamp", "1531420618", "X-Slack-Signature", "v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503")
		if got != want {
			t.Errorf("%d s later: got %q, want %q", skew, got, want)
		}
		if want == "" && (d.data.Get("command").String() != "/webhook-collect" || d.data.Get("token").Exists() || d.data.Get("response_url").Exists()) {
			t.Errorf("the event is %s", d.data.Raw())
		}
	}
}

func TestAnUnsignedCertificateCheckIsNoEvent(t *testing.T) {
	for body, want := range map[string]fault.Code{"ssl_check=1&token=x": "", "ssl_check=1&payload={}": "", "ssl_check=0": fault.Unauthorized, "payload={}": fault.Unauthorized} {
		if d, got := post("slack", "s", 0, body); got != want || d.data.Exists() {
			t.Errorf("%s: got %q and %s", body, got, d.data.Raw())
		}
	}
}

func TestABearersBodyIsJSONOrAForm(t *testing.T) {
	for body, want := range map[string]string{"\uFEFF" + `{"n":9007199254740993}`: `{"n":9007199254740993}`, "b=%C3%A9&a=1&a=2": `{"a":["1","2"],"b":"é"}`, "": "{}", `{"n":`: ""} {
		if d, code := post("bearer", "s", 0, body, "Authorization", "bearer s"); d.data.Raw() != want || (code == "") != (want != "") {
			t.Errorf("%s: got %s, %q", body, d.data.Raw(), code)
		}
	}
	if _, code := post("bearer", "s", 0, "{}", "Authorization", "Bearer t"); code != fault.Unauthorized {
		t.Errorf("a wrong token: %q", code)
	}
}
