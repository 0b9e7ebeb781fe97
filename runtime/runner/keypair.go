package runner

import (
	"crypto/tls"
	"log/slog"
	"os"
	"sync"
	"time"

	"ravi/schema/fault"
)

// keyPair is a certificate that follows its files, so that a renewal needs no restart.
type keyPair struct {
	certFile, keyFile string
	logger            *slog.Logger

	mu          sync.Mutex
	changedAt   [2]time.Time
	certificate *tls.Certificate
}

func loadKeyPair(certFile, keyFile string, logger *slog.Logger) (*keyPair, error) {
	p := &keyPair{certFile: certFile, keyFile: keyFile, logger: logger}
	return p, p.refresh()
}

func (p *keyPair) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.refresh(); err != nil {
		p.logger.Warn("the earlier certificate stays in use", "error", err)
	}
	return p.certificate, nil
}

func (p *keyPair) refresh() error {
	var changedAt [2]time.Time
	for i, file := range []string{p.certFile, p.keyFile} {
		if info, err := os.Stat(file); err == nil {
			changedAt[i] = info.ModTime()
		}
	}
	if p.certificate != nil && changedAt == p.changedAt {
		return nil
	}
	p.changedAt = changedAt
	certificate, err := tls.LoadX509KeyPair(p.certFile, p.keyFile)
	if err != nil {
		return fault.New(fault.InvalidInput, "reading the certificate %s and its key %s: %v", p.certFile, p.keyFile, err)
	}
	p.certificate = &certificate
	return nil
}
