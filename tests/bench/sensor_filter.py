# Smooths noisy readings with a median, a moving average and a Kalman filter, and steers with a PID loop.
import math


class MovingAverage:
    def __init__(self, size):
        self.window = [0.0] * size
        self.index = 0
        self.total = 0.0

    def add(self, value):
        self.total += value - self.window[self.index]
        self.window[self.index] = value
        self.index = (self.index + 1) % len(self.window)
        return self.total / len(self.window)


class Kalman:
    def __init__(self, noise=0.5, drift=0.01):
        self.noise, self.drift = noise, drift
        self.estimate, self.error = 0.0, 1.0

    def update(self, reading):
        self.error += self.drift
        gain = self.error / (self.error + self.noise)
        self.estimate += gain * (reading - self.estimate)
        self.error *= 1 - gain
        return self.estimate


class Pid:
    def __init__(self, p, i, d):
        self.gains = (p, i, d)
        self.integral = self.last = 0.0

    def step(self, error, dt=0.01, limit=100):
        p, i, d = self.gains
        self.integral += error * dt
        output = p * error + i * self.integral + d * (error - self.last) / dt
        self.last = error
        return max(-limit, min(limit, output))


def main():
    average, kalman, pid = MovingAverage(16), Kalman(), Pid(2.0, 0.5, 0.01)
    recent, seed, saturated = [], 1, 0
    for tick in range(150000):
        seed = (seed * 75 + 74) % 65537
        recent.append(20 + 5 * math.sin(tick / 200) + (seed % 100 - 50) / 25)
        if len(recent) > 5:
            recent.pop(0)
        smooth = kalman.update(average.add(sorted(recent)[len(recent) // 2]))
        if abs(pid.step(20 - smooth, limit=10)) >= 10:
            saturated += 1
    print(round(kalman.estimate, 2), saturated // 100)


main()
