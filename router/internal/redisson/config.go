// Package redisson reads from Redis as a Redisson JSON configuration says: from one server or proxy, from a cluster,
// or from the servers that sentinels name. rueidis talks to each server. This package chooses the server, because
// rueidis would keep reading from a replica that is dead or empty.
package redisson

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/featreg/featreg/models"
)

// Redisson's own defaults.
const (
	defaultConnectMillis      = 10_000
	defaultTimeoutMillis      = 3_000
	defaultRetryAttempts      = 3
	defaultClusterScanMillis  = 5_000
	defaultSentinelScanMillis = 1_000
)

// mode is the section of the file that names the servers.
type mode string

const (
	singleMode   mode = "singleServerConfig"
	clusterMode  mode = "clusterServersConfig"
	sentinelMode mode = "sentinelServersConfig"
)

type readMode string

const (
	readMaster   readMode = "MASTER"
	readReplicas readMode = "SLAVE"
	readAny      readMode = "MASTER_SLAVE"
)

// config is a file, checked and with its defaults filled in.
type config struct {
	mode       mode
	addresses  []string // host:port of the server, of some of a cluster's nodes, or of the sentinels
	masterName string
	useTLS     bool
	database   int
	clientName string
	readMode   readMode
	codec      string // the name of a Java class

	account, sentinelAccount account

	connectTimeout, timeout, scanInterval time.Duration
	retryAttempts                         int
}

// serverSettings holds the parts of a mode's section that matter to a reader.
// Redisson takes a number in quotes, as in "${TIMEOUT}", and so does json.Number.
type serverSettings struct {
	Address           models.JSON `json:"address"`
	NodeAddresses     models.JSON `json:"nodeAddresses"`
	SentinelAddresses models.JSON `json:"sentinelAddresses"`
	MasterName        models.JSON `json:"masterName"`
	Username          models.JSON `json:"username"`
	Password          models.JSON `json:"password"`
	SentinelUsername  models.JSON `json:"sentinelUsername"`
	SentinelPassword  models.JSON `json:"sentinelPassword"`
	ClientName        string      `json:"clientName"`
	ReadMode          readMode    `json:"readMode"`
	Database          json.Number `json:"database"`
	ConnectTimeout    json.Number `json:"connectTimeout"`
	Timeout           json.Number `json:"timeout"`
	ScanInterval      json.Number `json:"scanInterval"`
	RetryAttempts     json.Number `json:"retryAttempts"`
}

var (
	errOtherMode = fmt.Errorf("it needs one of %s, %s and %s; other modes are not supported",
		singleMode, clusterMode, sentinelMode)
	// errAddress does not quote the address, which may hold a password.
	errAddress = errors.New("an address must be redis://host:port or rediss://host:port")
)

func parse(content []byte) (*config, error) {
	content, err := expand(bytes.TrimPrefix(content, []byte("\uFEFF")))
	if err != nil {
		return nil, err
	}
	var file struct {
		Single   *serverSettings `json:"singleServerConfig"`
		Cluster  *serverSettings `json:"clusterServersConfig"`
		Sentinel *serverSettings `json:"sentinelServersConfig"`
		Codec    models.JSON     `json:"codec"`
	}
	if err := json.Unmarshal(content, &file); err != nil {
		return nil, fmt.Errorf("not a Redisson JSON configuration: %w", err)
	}
	c := &config{codec: codecClass(file.Codec)}
	switch {
	case file.Single != nil && file.Cluster == nil && file.Sentinel == nil:
		err = c.setSingle(file.Single)
	case file.Cluster != nil && file.Single == nil && file.Sentinel == nil:
		err = c.setCluster(file.Cluster)
	case file.Sentinel != nil && file.Single == nil && file.Cluster == nil:
		err = c.setSentinel(file.Sentinel)
	default:
		err = errOtherMode
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (c *config) setSingle(s *serverSettings) error {
	c.setCommon(s)
	c.mode = singleMode
	c.database = positive(s.Database, 0)
	return c.setAddresses(s.Address, &c.account)
}

func (c *config) setCluster(s *serverSettings) error {
	c.setCommon(s)
	c.mode = clusterMode
	c.scanInterval = millis(s.ScanInterval, defaultClusterScanMillis)
	if err := c.setAddresses(s.NodeAddresses, &c.account); err != nil {
		return err
	}
	return c.setReadMode(s.ReadMode)
}

func (c *config) setSentinel(s *serverSettings) error {
	c.setCommon(s)
	c.mode = sentinelMode
	c.database = positive(s.Database, 0)
	c.scanInterval = millis(s.ScanInterval, defaultSentinelScanMillis)
	c.sentinelAccount = newAccount(s.SentinelUsername.Text(), cmp.Or(s.SentinelPassword.Text(), s.Password.Text()))
	if err := c.setAddresses(s.SentinelAddresses, &c.sentinelAccount); err != nil {
		return err
	}
	c.masterName = s.MasterName.Text()
	if c.masterName == "" {
		return errors.New("it needs a masterName")
	}
	return c.setReadMode(s.ReadMode)
}

func (c *config) setCommon(s *serverSettings) {
	c.account = newAccount(s.Username.Text(), s.Password.Text())
	c.clientName = cmp.Or(s.ClientName, "featreg")
	c.connectTimeout = millis(s.ConnectTimeout, defaultConnectMillis)
	c.timeout = millis(s.Timeout, defaultTimeoutMillis)
	if s.RetryAttempts != "0" {
		c.retryAttempts = positive(s.RetryAttempts, defaultRetryAttempts)
	}
}

func (c *config) setReadMode(mode readMode) error {
	c.readMode = cmp.Or(mode, readReplicas)
	if !slices.Contains([]readMode{readReplicas, readMaster, readAny}, c.readMode) {
		return fmt.Errorf("readMode %q is not SLAVE, MASTER or MASTER_SLAVE", mode)
	}
	return nil
}

// setAddresses takes one address or a list. Older files leave out the scheme, or all but its slashes.
// A password in an address goes into the given account.
func (c *config) setAddresses(addresses models.JSON, into *account) error {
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
			c.useTLS = true
		}
		if password, ok := address.User.Password(); ok {
			*into = newAccount(address.User.Username(), password)
		}
		c.addresses = append(c.addresses, address.Host)
	}
	if len(c.addresses) == 0 {
		return errors.New("it names no address")
	}
	return nil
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
