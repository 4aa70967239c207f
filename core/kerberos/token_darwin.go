package kerberos

// createToken fails, since macOS keeps tickets in a cache that only its own frameworks read.
func createToken(string) ([]byte, error) {
	return nil, newError("Syrup cannot read the Kerberos tickets of macOS.",
		"use browser sign-in for SAP, and a user and password for a proxy")
}
