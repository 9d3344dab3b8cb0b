-- The one way in which a log grows. Everything is checked before anything is written.
-- KEYS: head, log, tombstone, feed, index by time, then the keys of the writes.
-- ARGV: conversation, incarnation, expected position, digests of new turns' ids, then for each write
--       its key's index, its number of arguments, its command and those arguments.
local conversation, incarnation, expected = ARGV[1], ARGV[2], tonumber(ARGV[3])

for id in string.gmatch(ARGV[4], '%S+') do
  if redis.call('SISMEMBER', KEYS[3], id) == 1 then return 'erased' end
end
local head = redis.call('GET', KEYS[1])
if head ~= (expected > 0 and incarnation) or redis.call('XLEN', KEYS[2]) ~= expected then return 'stale' end

if not head then redis.call('SET', KEYS[1], incarnation) end
local at = 5
while at <= #ARGV do
  local count = tonumber(ARGV[at + 1])
  redis.call(ARGV[at + 2], KEYS[tonumber(ARGV[at])], unpack(ARGV, at + 3, at + 2 + count))
  at = at + 3 + count
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZADD', KEYS[5], now, conversation)
redis.call('XADD', KEYS[4], 'MINID', '~', string.format('%d', now - 600000), '*',
  'conversation', conversation, 'incarnation', incarnation, 'position', redis.call('XLEN', KEYS[2]))
return 'ok'
