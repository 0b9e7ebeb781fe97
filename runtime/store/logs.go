package store

import (
	"database/sql"

	"ravi/runtime/action"
)

// keptTries bounds the logs of a run that is tried for ever.
const keptTries = 100

// Log is what one try of an external step printed.
type Log struct {
	Try  int
	Step string
	action.Logs
}

// SaveLog writes or replaces the log of a try.
func (tx *Tx) SaveLog(run RunID, log Log) {
	if len(log.Stdout)+len(log.Stderr) == 0 {
		return
	}
	tx.exec(`INSERT INTO logs VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (run, try) DO UPDATE SET stdout = excluded.stdout, stderr = excluded.stderr`,
		run, log.Try, log.Step, log.Stdout, log.Stderr)
	if log.Try > keptTries {
		tx.exec(`DELETE FROM logs WHERE run = $1 AND try <= $2`, run, log.Try-keptTries)
	}
}

// Logs returns a run's logs from a try on, oldest first.
func (tx *Tx) Logs(run RunID, fromTry int) []Log {
	return list(tx, func(rows *sql.Rows) (l Log, err error) {
		err = rows.Scan(&l.Try, &l.Step, &l.Stdout, &l.Stderr)
		return l, err
	}, `SELECT try, step, stdout, stderr FROM logs WHERE run = $1 AND try >= $2 ORDER BY try`, run, fromTry)
}
