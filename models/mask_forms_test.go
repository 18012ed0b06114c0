package models_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestSecretsAreKnownByTheNamesThatPeopleGiveThem(t *testing.T) {
	for name := range strings.FieldsSeq(`
		redisPass redis_pass REDIS_PASS redis.pass redispass requirepass dbPass2 keystorePass wecomPass rubyPass
		masterauth redisAuth basic_auth rootpw bindPW db_psw userPswd passcode passWord pass_word creds
		dbPasswordRO db_password_prod secret_key_base tokenValue SECRET_ACCESS_KEY AccountKey licenseKey apiKeys
		privKey hmacKey desKey X-Api-Key Ocp-Apim-Subscription-Key oss_sk aksk jwt bearer
		mima redisMima mi_ma miyao kouling lingpai 数据库密码 密碼 秘钥 私钥 令牌 授权码 密码（生产） ｐａｓｓｗｏｒｄ`) {
		assertMaskedAndKept(t, fmt.Sprintf(`{%q:"hunter2"}`, name))
		if !strings.Contains(name, "（") {
			assertMaskedAndKept(t, fmt.Sprintf(`{"options":"a=1&%s=hunter2&b=2"}`, name))
		}
	}
}

func TestSecretsAreFoundInsideTexts(t *testing.T) {
	for _, text := range []string{
		`root:hunter2@db1:3306/x`, `root:p@ss/hunter2@db1/x`, `root:hunter2@/x`, `root:hunter2@(db1)/x`,
		`root:hunter2@10.0.0.7`, `:hunter2@cache:6379`, `root:hunter2@[::1]:3306`, `a:hunter2@h1:1,b:hunter2@h2:2`,
		`jdbc:oracle:thin:scott/hunter2@db1:1521:orcl`, `scott/hunter2@//db1:1521/orcl`,
		`jdbc:sqlserver://db1;user=sa;password=my hunter2;encrypt=true`, `Password=a,hunter2;Server=db1`,
		`Server=db1;User Id=sa;Pwd=a&hunter2`, `Driver={x};Pwd={a;hunter2};`, `cache:6379,password=hunter2,ssl=true`,
		`DefaultEndpointsProtocol=https;AccountName=a;AccountKey=hunter2==;`,
		`Authorization: Bearer hunter2`, `Authorization: Basic hunter2`, `Cookie: a=b; sid=hunter2`,
		`Bearer hunter2hunter2`, `curl -u app:hunter2 http://h`, `redis-cli -h h -a hunter2`, `mysql -uroot -phunter2`,
		`redis-server --requirepass hunter2`, "port 6379\nrequirepass hunter2", `--password "my hunter2"`,
		`{"redisPass":"hunter2"}`, `{"a":"{\"requirepass\":\"hunter2\"}"}`, `[{"name":"password","value":"hunter2"}]`,
		`[{"value":"hunter2","key":"X-Api-Key"}]`, `{"credentials":{"a":{"b":1},"c":"hunter2"}}`,
		`<password>hunter2</password>`, `<property name="password" value="hunter2"/>`,
		`<name>fs.s3a.secret.key</name> <value>hunter2</value>`, `redis密码：hunter2`,
		`https://hooks.slack.com/services/T0/B0/hunter2`, `https://open.feishu.cn/open-apis/bot/v2/hook/hunter2`,
		`https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=hunter2`, `https://h/blob?sv=1&sig=hunter2`,
		`eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.hunter2`,
		"-----BEGIN PGP PRIVATE KEY BLOCK-----\nhunter2\n-----END PGP PRIVATE KEY BLOCK-----",
	} {
		assertMaskedAndKept(t, `{"note":`+string(models.Quote(text))+`}`)
	}
}

func TestSecretsAreFoundByTheirNeighbours(t *testing.T) {
	for _, config := range []string{
		`{"dsn":"root:hunter2@db1"}`,
		`{"env":[{"name":"REDIS_PASS","value":"hunter2"}]}`,
		`{"headers":[{"Value":"hunter2","Key":"Authorization"}]}`,
		`{"params":[{"paramName":"pwd","paramValue":"hunter2"}]}`,
		`{"headers":[["X-Api-Key","hunter2"]]}`,
		`{"args":["--port","1","--password","hunter2"]}`,
	} {
		assertMaskedAndKept(t, config)
	}
}

func TestASitesOwnColumnIsMaskedLikeAConfig(t *testing.T) {
	for _, text := range []string{"root:hunter2@db1:3306/x", "临时加的，密码：hunter2", `[{"pwd":"hunter2"}]`} {
		item := &models.Item{Kind: models.Datasource, Row: models.Row{{Column: "remark", Value: models.Text(text)}}}
		assert.NotContains(t, item.Masked().Text("remark"), "hunter2")
	}
}

func TestOrdinaryWordsAndTextsAreNotMasked(t *testing.T) {
	configs := []string{
		`{"fields":["password","city"]}`,
		`{"columns":[{"name":"city","value":"x"},{"name":"password","type":"text"}]}`,
	}
	for name := range strings.FieldsSeq(`
		bypass cacheBypass by_pass compass surpass overpass passenger passengerId passport passRate pass_count passive
		lowPass first_pass is_pass audit_pass tokenizer max_tokens tokenCount eos_token secretary author authority
		oauth authType task mask risk customer_sk ipw keyPrefix key hashKey rowKey nodesKey monkey designKey assignKey
		passwordless minPasswordLength accessKeyId credit 密度 乘客`) {
		configs = append(configs, fmt.Sprintf(`{%q:"x"}`, name))
	}
	for _, text := range []string{
		"alice@example.com", "mailto:alice@example.com", "owner:alice@example.com", "u:{uid}@{city}", "12:30@home",
		"redis:7@sha256:12ab", "{ q(func: uid($id)) { name: name@en is_pass: val(x) } }", "db1:3306/x", "a/b@v1.2",
		"bypass=1&passenger=2", "Basic features of a user", "the bearer of news", "http://h/a?key=u_42", "sort -u a",
	} {
		configs = append(configs, `{"note":`+string(models.Quote(text))+`}`)
	}
	for _, config := range configs {
		assertNotMasked(t, config)
	}
}

func TestAMaskAndANewSecretCanShareAText(t *testing.T) {
	const stored = `{"url":"redis://app:first@cache?token=second"}`
	saved, problems := saveOver(stored, `{"url":"redis://app:********@cache?token=third"}`)
	assert.Len(t, problems, 0)
	assert.Equal(t, saved, `{"url":"redis://app:first@cache?token=third"}`)

	for _, given := range []models.JSON{
		`{"url":"redis://app:********@elsewhere?token=third"}`,
		`{"url":"redis://app:********x@cache?token=********"}`,
	} {
		saved, problems := saveOver(stored, given)
		assert.True(t, len(problems) > 0, "%s is saved as %s", given, saved)
	}
}

func TestMaskingALongTextTakesNoLongerThanReadingIt(t *testing.T) {
	parts := []string{`cookie=a"`, `;pwd=a b`, `token={`, `a:b@`, `a:b `, `://a:b@c `, `--token a `, `mysql -pa `}
	for _, part := range parts {
		start := time.Now()
		sourceWith(strings.Repeat(part, models.MaxConfigBytes/2/len(part))).Masked()
		took := time.Since(start)
		assert.True(t, took <= 30*time.Second, "repeats of %q took %s", part, took)
	}
}

func BenchmarkMasking(b *testing.B) {
	for name, config := range map[string]string{
		"plain":  `{"clientId":"user-profile","tableId":4,"keyTemplate":"u:{did}_{city}"}`,
		"secret": `{"clientId":"user-profile","password":"hunter2","url":"redis://app:hunter2@cache:6379/0"}`,
	} {
		b.Run(name, func(b *testing.B) {
			source := sourceWith(config)
			for b.Loop() {
				source.Masked()
			}
		})
	}
}
