package lab

import "strings"

func (m *Machine) measure(hs map[string]*history) {
	for _, h := range hs {
		for _, a := range h.targets {
			for _, r := range a.Log() {
				if r.Turn && !h.Claimed.IsZero() && strings.Contains(r.Text(), h.Mark) && a.Profile != "demo" {
					m.T.Logf("LEAD %d %s", r.At.Sub(h.Claimed).Milliseconds(), a.Profile)
				}
			}
		}
	}
}
