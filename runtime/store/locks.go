package store

// Holder returns the run that has a lock, or 0.
func (tx *Tx) Holder(lock string) RunID {
	return first(tx, column[RunID], `SELECT run FROM locks WHERE name = $1`, lock)
}

// Lock gives a run a lock. A claim on a row names the row's base; other locks name 0.
func (tx *Tx) Lock(lock string, run RunID, base BaseID) {
	tx.exec(`INSERT INTO locks VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET run = excluded.run`,
		lock, int64(run), orNull(int64(base)))
}

// Unlock frees all of a run's locks, and returns them.
func (tx *Tx) Unlock(run RunID) []string {
	return list(tx, column[string], `DELETE FROM locks WHERE run = $1 RETURNING name`, int64(run))
}

// Release frees one lock, and reports whether the run had it.
func (tx *Tx) Release(lock string, run RunID) bool {
	return tx.touch(`DELETE FROM locks WHERE name = $1 AND run = $2`, lock, run) > 0
}

// Claimants returns the runs that have claimed rows of a base.
func (tx *Tx) Claimants(base BaseID) []RunID {
	return list(tx, column[RunID], `SELECT DISTINCT run FROM locks WHERE base = $1 ORDER BY run`, int64(base))
}
