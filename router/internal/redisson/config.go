// Package redisson connects to Redis as a Redisson JSON configuration says.
package redisson

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/redis/rueidis"

	"github.com/featreg/featreg/models"
)

// Redisson's own defaults.
const (
	defaultConnectMillis = 10_000
	defaultTimeoutMillis = 3_000
	defaultRetryAttempts = 3
)

// retryPause replaces Redisson's retryInterval, whose 1.5 s would let a dead source hold up every batch.
const retryPause = 5 * time.Millisecond

// serverSettings holds the parts of singleServerConfig and clusterServersConfig that matter to
// a reader. Redisson takes a number in quotes, as in "${TIMEOUT}", and so does json.Number.
type serverSettings struct {
	Address        models.JSON `json:"address"`
	NodeAddresses  models.JSON `json:"nodeAddresses"`
	Username       models.JSON `json:"username"`
	Password       models.JSON `json:"password"`
	ClientName     string      `json:"clientName"`
	ReadMode       string      `json:"readMode"`
	Database       json.Number `json:"database"`
	ConnectTimeout json.Number `json:"connectTimeout"`
	Timeout        json.Number `json:"timeout"`
	RetryAttempts  json.Number `json:"retryAttempts"`
}

// parse returns how to connect, and how long a read may take.
func parse(content []byte) (rueidis.ClientOption, time.Duration, error) {
	var none rueidis.ClientOption
	content, err := expand(bytes.TrimPrefix(content, []byte("\uFEFF")))
	if err != nil {
		return none, 0, err
	}
	var file struct {
		Single  *serverSettings `json:"singleServerConfig"`
		Cluster *serverSettings `json:"clusterServersConfig"`
	}
	if err := json.Unmarshal(content, &file); err != nil {
		return none, 0, fmt.Errorf("not a Redisson JSON configuration: %w", err)
	}
	switch {
	case file.Single != nil && file.Cluster == nil:
		option, err := file.Single.singleOption()
		return option, millis(file.Single.Timeout, defaultTimeoutMillis), err
	case file.Cluster != nil && file.Single == nil:
		option, err := file.Cluster.clusterOption()
		return option, millis(file.Cluster.Timeout, defaultTimeoutMillis), err
	default:
		return none, 0, errOtherMode
	}
}

var (
	errOtherMode = errors.New(
		"it needs either singleServerConfig or clusterServersConfig; other modes are not supported")
	// errAddress does not quote the address, which may hold a password.
	errAddress = errors.New("an address must be redis://host:port or rediss://host:port")
)

func (s *serverSettings) singleOption() (rueidis.ClientOption, error) {
	option := s.commonOption()
	option.ForceSingleClient = true
	option.SelectDB = positive(s.Database, 0)
	err := setAddresses(&option, s.Address)
	return option, err
}

func (s *serverSettings) clusterOption() (rueidis.ClientOption, error) {
	option := s.commonOption()
	if err := setAddresses(&option, s.NodeAddresses); err != nil {
		return option, err
	}
	err := setReadMode(&option, s.ReadMode)
	return option, err
}

func (s *serverSettings) commonOption() rueidis.ClientOption {
	retries := positive(s.RetryAttempts, defaultRetryAttempts)
	return rueidis.ClientOption{
		Username:     s.Username.Text(),
		Password:     s.Password.Text(),
		ClientName:   s.ClientName,
		Dialer:       net.Dialer{Timeout: millis(s.ConnectTimeout, defaultConnectMillis)},
		DisableCache: true, // server-assisted caching needs Redis 6, and most proxies lack it
		AlwaysRESP2:  true, // rueidis gives a RESP3 hash only as a Go map, which is slow to build
		DisableRetry: s.RetryAttempts == "0",
		RetryDelay: func(attempts int, _ rueidis.Completed, _ error) time.Duration {
			if attempts > retries {
				return -1 // give up
			}
			return retryPause
		},
	}
}

func millis(number json.Number, otherwise int) time.Duration {
	return time.Duration(positive(number, otherwise)) * time.Millisecond
}

func positive(number json.Number, otherwise int) int {
	if n, err := number.Int64(); err == nil && n > 0 {
		return int(n)
	}
	return otherwise
}

var variable = regexp.MustCompile(`\$\{([\w.]+)(?::-(.+?))?\}`)

// expand replaces ${NAME} and ${NAME:-default} from the environment.
func expand(content []byte) (expanded []byte, err error) {
	expanded = variable.ReplaceAllFunc(content, func(reference []byte) []byte {
		parts := variable.FindSubmatch(reference)
		if value, ok := os.LookupEnv(string(parts[1])); ok {
			return []byte(value)
		}
		if parts[2] == nil {
			err = fmt.Errorf("the environment variable %s is not set", parts[1])
		}
		return parts[2]
	})
	return expanded, err
}

// setAddresses takes one address or a list. Older files leave out the scheme, or all but its slashes.
func setAddresses(option *rueidis.ClientOption, addresses models.JSON) error {
	if addresses.IsString() {
		addresses = models.Array([]models.JSON{addresses})
	}
	for element := range addresses.Elements() {
		text := element.Text()
		if !strings.Contains(text, "//") {
			text = "//" + text
		}
		address, err := url.Parse(text)
		if err != nil || address.Port() == "" || !slices.Contains([]string{"", "redis", "rediss"}, address.Scheme) {
			return errAddress
		}
		if address.Scheme == "rediss" {
			option.TLSConfig = &tls.Config{MinVersion: tls.VersionTLS12}
		}
		if password, ok := address.User.Password(); ok {
			option.Username = address.User.Username()
			option.Password = password
		}
		option.InitAddress = append(option.InitAddress, address.Host)
	}
	if len(option.InitAddress) == 0 {
		return errors.New("it names no address")
	}
	return nil
}

func setReadMode(option *rueidis.ClientOption, mode string) error {
	switch mode {
	case "MASTER":
		return nil
	case "MASTER_SLAVE":
		option.ReadNodeSelector = func(_ uint16, nodes []rueidis.NodeInfo) int { return rand.IntN(len(nodes)) }
	case "SLAVE", "": // a shard without replicas is read from its master
	default:
		return fmt.Errorf("readMode %q is not SLAVE, MASTER or MASTER_SLAVE", mode)
	}
	option.SendToReplicas = func(rueidis.Completed) bool { return true }
	return nil
}
