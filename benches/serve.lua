-- For wrk: asks a route about each line of a file in turn. Its arguments are the route and the file.
local requests, sent = {}, 0

function init(args)
  for text in io.lines(args[2]) do
    requests[#requests + 1] = wrk.format("GET", args[1] .. text)
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format('{"rate": %f, "p50": %f, "p99": %f, "errors": %d}\n',
    summary.requests / summary.duration * 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
