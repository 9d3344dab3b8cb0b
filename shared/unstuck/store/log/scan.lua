-- Looks through some logs, so that only those which may match a search are sent to the client.
-- KEYS: the logs. ARGV: how many patterns follow, those patterns, then strings. Some message must match each pattern,
--       and some event must hold each string or be of that type.
-- The reply has the id of each log's last entry, or '' for a log that is gone or cannot match.
local patterns, strings = {unpack(ARGV, 2, ARGV[1] + 1)}, {unpack(ARGV, ARGV[1] + 2)}
local MOST = 200

local function holds(entries, wanted, plain)
  for _, entry in ipairs(entries) do
    local kind, body = entry[2][2], entry[2][10]
    if plain and kind == wanted then return true end
    if (plain or kind == 'TurnReceived') and string.find(body, wanted, 1, plain) then return true end
  end
  return false
end

local function may_match(log)
  if #patterns + #strings == 0 then return true end
  local entries = redis.call('XRANGE', log, '-', '+', 'COUNT', MOST)
  if #entries == MOST then return true end  -- A long log would hold up the server, so the client reads it.
  for _, wanted in ipairs(strings) do
    if not holds(entries, wanted, true) then return false end
  end
  for _, wanted in ipairs(patterns) do
    if not holds(entries, wanted, false) then return false end
  end
  return true
end

local found = {}
for place, log in ipairs(KEYS) do
  local last = may_match(log) and redis.call('XREVRANGE', log, '+', '-', 'COUNT', 1)[1]
  found[place] = last and last[1] or ''
end
return found
