package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.baton.testkit.Baton;
import io.baton.testkit.Shard;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClusterClient;

class VisitCounterTest {
  @RegisterExtension final Baton baton = Baton.cluster(3, 1);

  @Test
  void noVisitIsLostToMaintenanceOrACrash() {
    var seed = new HostAndPort(baton.primary().host(), baton.primary().port());
    try (var client = RedisClusterClient.create(seed)) {
      assertEquals(1, client.incr("visits"));

      Shard added = baton.addShard();
      baton.moveSlots(Baton.slotOf("visits"), Baton.slotOf("visits"), added);
      assertEquals(2, client.incr("visits"));

      added.switchOver();
      assertEquals(3, client.incr("visits"));

      added.awaitReplicas();
      added.primary().kill();
      added.primary(); // Waits for the election.
      assertEquals(4, client.incr("visits"));
    }
  }
}
