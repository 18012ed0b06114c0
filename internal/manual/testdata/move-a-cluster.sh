registry

organised

model

stores

router

traffic

# The copy job stops early the first time.
users 1 66 | redis-cli -u redis://redis-2.example.com:6379
echo "seq -f 'HSET u_%g clk_7d 17 clk_30d 60 ord_30d 3' 100 | redis-cli -u redis://redis-2.example.com:6379 >/dev/null" \
  >copy-profiles
chmod +x copy-profiles
