# A job for Sidekiq. Run as a program, it sends jobs until its input ends.
require "sidekiq"

class Note
  include Sidekiq::Worker

  def perform(number)
    File.write("ran", "#{number}\n", mode: "a")
  end
end

if $PROGRAM_NAME == __FILE__
  (0..).each do |number|
    Note.perform_async(number)
    File.write("sent", "#{number}\n", mode: "a")
    break if IO.select([$stdin], nil, nil, 0.02)
  end
end
