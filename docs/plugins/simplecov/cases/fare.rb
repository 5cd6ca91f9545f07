def fare(age)
  if age < 12
    5
  else
    10
  end
end

def refund(paid)
  paid / 2
end
