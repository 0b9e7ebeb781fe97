package webhook

import (
	"crypto/hmac"

	"ravi/runtime/api"
	"ravi/schema"
	"ravi/schema/fault"
)

const idempotencyKey = "Idempotency-Key"

func fromBearer(r request) (d delivery, err error) {
	// Digests have one length, so the comparison does not tell the secret's.
	if !hmac.Equal([]byte(schema.Digest([]byte(api.Bearer(r.Header)))), []byte(schema.Digest([]byte(r.secret)))) {
		return d, fault.New(fault.Unauthorized, "the request does not bear the webhook's token")
	}
	body, err := r.body()
	if err != nil {
		return d, err
	}
	d.id, d.headers = r.Header.Get(idempotencyKey), r.keep(idempotencyKey)
	d.data, _, err = r.decode(body)
	return d, err
}
