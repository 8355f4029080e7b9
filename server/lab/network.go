package lab

import (
	"fmt"
	"io"
	"net"
	"os/exec"
	"slices"
	"strings"
)

const nft = "/usr/sbin/nft"

// A Host is a machine whose way to the relay a test can spoil.
type Host struct {
	*Machine
	ports []string
}

// Lose has the kernel drop so many of a hundred packets between the machine and the relay, each way. At 100 it is cut off in silence.
func (h *Host) Lose(percent int) {
	h.T.Helper()
	rules, chance := "flush ruleset\n", ""
	if percent < 100 {
		chance = fmt.Sprint("numgen random mod 100 < ", percent)
	}
	if percent > 0 {
		rules += fmt.Sprintf(`table inet lab { chain in { type filter hook input priority 0
			tcp dport { %[1]s } %[2]s drop
			tcp sport { %[1]s } %[2]s drop
		}; }`, strings.Join(h.ports, ", "), chance)
	}
	argv := slices.Concat(h.enter, []string{nft, "-f", "-"})
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin = strings.NewReader(rules + "\n")
	Output(h.T, cmd)
}

// forward joins each connection of a listener to an address, until the listener is closed.
func forward(listener net.Listener, address string) {
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		far, err := net.Dial("tcp", address)
		if err != nil {
			_ = near.Close()
			continue
		}
		for _, pair := range [][2]net.Conn{{near, far}, {far, near}} {
			go func() {
				_, _ = io.Copy(pair[0], pair[1])
				_, _ = near.Close(), far.Close()
			}()
		}
	}
}
