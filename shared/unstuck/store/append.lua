#!lua flags=allow-oom
-- The one way in which a log changes. Everything is checked before anything is written.
-- It may write past maxmemory, so that what was acknowledged can be settled; new turns stop well before that.
-- KEYS: head, log, tombstone, feed, index by time, the probe's inbox, then the keys of the writes.
-- ARGV: one JSON object. Each of its writes is a command, the index of its key, and its arguments.
local it = cjson.decode(ARGV[1])

for _, id in ipairs(it.ids) do
  if redis.call('SISMEMBER', KEYS[3], id) == 1 then return 'erased' end
end
local last = redis.call('XREVRANGE', KEYS[2], '+', '-', 'COUNT', 1)[1]
if (last and last[1] or '') ~= it.after then return 'stale' end

if it.backlog > 0 then
  if redis.call('XLEN', KEYS[6]) >= it.backlog then return 'overload' end
  local memory = redis.pcall('INFO', 'memory')
  if type(memory) == 'string' then
    local used, most = string.match(memory, 'used_memory:(%d+)'), tonumber(string.match(memory, '\nmaxmemory:(%d+)'))
    if most and most > 0 and used + #ARGV[1] > 0.85 * most then return 'full' end
  end
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
if not last then redis.call('SET', KEYS[1], it.incarnation) end
redis.call('ZADD', KEYS[5], now, it.conversation)
for _, write in ipairs(it.writes) do
  redis.call(write[1], KEYS[write[2]], unpack(write[3]))
end
redis.call('XADD', KEYS[4], 'MINID', '~', string.format('%d', now - 600000), '*',
  'conversation', it.conversation, 'last', it.last)
return 'ok'
