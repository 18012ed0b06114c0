registry

organised

stores

OLD=old-example NEW=new-example
redis-cli -u redis://redis-1.example.com:6379 CONFIG SET requirepass $OLD
echo '{"singleServerConfig": {"address": "redis://redis-1.example.com:6379", "password": "'$OLD'"}}' \
  >clients/user-profile.json
router

# The router has used the old password.
curl -fsS -d '{"ids": ["u_42"], "featureIds": [100001]}' http://127.0.0.1:8081/v1/features
