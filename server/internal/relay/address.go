package relay

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// cleanAddress returns HOST:PORT as a certificate and a dialler need it.
func cleanAddress(address string) (string, error) {
	host, port, err := net.SplitHostPort(strings.TrimSpace(address))
	ip, notIP := netip.ParseAddr(host)
	if err == nil && notIP != nil {
		host, err = idna.Lookup.ToASCII(strings.TrimSuffix(host, "."))
	}
	number, notPort := strconv.ParseUint(port, 10, 16)
	if cmp.Or(err, notPort) != nil || host == "" || number == 0 || ip.IsUnspecified() || ip.Zone() != "" {
		return "", fmt.Errorf("%q is not an address at which other machines can reach the relay; write HOST:PORT, as in tower.example:4222", address)
	}
	return net.JoinHostPort(host, strconv.FormatUint(number, 10)), nil
}

// listenOn returns where a relay with this address listens. Only one on loopback stays there: a name may lead to any interface.
func listenOn(address string) string {
	host, port, _ := net.SplitHostPort(address)
	if host == "localhost" || net.ParseIP(host).IsLoopback() {
		return address
	}
	return net.JoinHostPort("0.0.0.0", port)
}
