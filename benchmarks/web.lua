-- For wrk: posts the lines of a file in turn, and prints the requests answered, the microseconds and the failures.
local requests, last = {}, 0

function init(arguments)
  for body in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, { ["Content-Type"] = "application/json" }, body)
  end
end

function request()
  last = last % #requests + 1
  return requests[last]
end

function done(summary)
  local errors = summary.errors
  print(summary.requests, summary.duration, errors.connect + errors.read + errors.write + errors.status + errors.timeout)
end
