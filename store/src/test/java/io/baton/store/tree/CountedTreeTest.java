package io.baton.store.tree;

import static io.baton.store.Fixtures.bytes;
import static io.baton.store.Fixtures.randomText;
import static io.baton.store.Fixtures.reclaimAll;
import static io.baton.store.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.baton.store.FrozenSlot;
import io.baton.store.LargeValue;
import io.baton.store.Store;
import io.baton.store.ValueType;
import io.baton.store.memory.Budget;
import io.baton.store.memory.Movable;
import io.baton.store.memory.StoreFullException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CountedTreeTest {
  private record Frozen(FrozenSlot pin, CountedTree tree, List<String> items) {}

  private final Store store = new Store(1, 2);
  private final List<String> model = new ArrayList<>();
  private final List<Frozen> views = new ArrayList<>();
  private Owner owner = Owner.KIND.create(store);
  private CountedTree tree = owner.tree;

  /** The least that a tree needs around it. */
  private static final class Owner extends LargeValue {
    static final Kind<Owner> KIND =
        new Kind<>(ValueType.LIST, FIELDS + CountedTree.BYTES, Owner::new);

    final CountedTree tree = new CountedTree(this, FIELDS);

    Owner(Store store, long root) {
      super(store, root);
    }

    @Override
    protected Owner fork() {
      return (Owner) super.fork();
    }

    @Override
    protected Kind<?> kind() {
      return KIND;
    }

    @Override
    protected long contentBytes() {
      return tree.bytes();
    }

    @Override
    protected boolean freeContent(Budget budget) {
      return tree.free(budget);
    }

    @Override
    protected List<Movable> parts() {
      return List.of(tree::compact);
    }

    @Override
    protected long elementCount() {
      return 0;
    }

    @Override
    protected String encoding() {
      return "tree";
    }

    @Override
    protected Owner copy() {
      return filled(KIND.create(store), copy -> copy.tree.copyFrom(tree));
    }
  }

  @AfterEach
  void leaksNothing() {
    while (!views.isEmpty()) {
      release(0);
    }
    reclaimAll(store);
    assertThat(store.usedBytes()).isEqualTo(owner.bytes());
    owner.freeNow();
    reclaimAll(store);
    assertThat(store.usedBytes()).isZero();
    store.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void followsAListWhileViewsComeAndGoAndMemoryRunsOut(int seed) {
    Random random = new Random(seed);
    for (int step = 0; step < 30_000; step++) {
      boolean starved = random.nextInt(20) == 0;
      store.allocator().limitTo(starved ? store.usedBytes() + random.nextInt(9000) : 1L << 40);
      try {
        change(random, seed % 2 == 0 ? 20 : 2000, /* growing= */ step % 15_000 < 10_000);
      } catch (StoreFullException e) {
        assertThat(starved).isTrue();
      }
      if (random.nextInt(300) == 0) {
        views.add(new Frozen(freeze(), tree, List.copyOf(model)));
        fork();
      } else if (random.nextInt(1000) < views.size()) {
        release(random.nextInt(views.size()));
      }
      store.reclaim();
    }
    assertThat(itemsOf(tree)).isEqualTo(model);
  }

  @Test
  void searchFindsWhereAnItemBelongs() {
    TreeCursor cursor = new TreeCursor();
    Random random = new Random(1);
    for (int i = 0; i < 20_000; i++) {
      String item = randomText(random, i % 500 == 0 ? 5000 : 3);
      tree.insert(cursor.open(tree).search(other -> text(other).compareTo(item) < 0), bytes(item));
      model.add(item);
    }
    assertThat(itemsOf(tree)).isEqualTo(model.stream().sorted().toList());
  }

  @Test
  void aRangeIsRemovedAtOnceAndFreedInSteps() {
    fill(1_000_000);
    long before = store.usedBytes();
    tree.remove(1, tree.size() - 1);
    assertThat(itemsOf(tree)).containsExactly("item 0", "item 999999");
    assertThat(store.usedBytes()).isGreaterThan(before * 9 / 10);
    assertThat(reclaimAll(store)).isGreaterThan(2);
  }

  @Test
  void aWriteUnderAViewCopiesOneLeaf() {
    fill(100_000);
    FrozenSlot view = freeze();
    views.add(new Frozen(view, tree, itemsOf(tree)));
    fork();
    tree.set(50_000, bytes("other"));
    assertThat(view.retainedBytes()).isBetween(1L, 4000L);
  }

  @Test
  void leavesStayWellFilledWhenMostItemsAreRemoved() {
    fill(100_000);
    for (long rank = 1; rank < tree.size(); rank++) {
      tree.remove(rank, Math.min(rank + 49, tree.size()));
    }
    assertThat(tree.size()).isEqualTo(2000);
    assertThat(leavesOf(tree.top())).isLessThan(2000 / 30);
    assertThat(tree.bytes()).isLessThan(2000 * 15);
  }

  private void change(Random random, int usualLength, boolean growing) {
    int size = model.size();
    int rank = List.of(0, size, random.nextInt(size + 1)).get(random.nextInt(3));
    int choice = random.nextInt(1000);
    if (choice == 0) {
      Owner copy = owner.copy();
      assertThat(itemsOf(copy.tree)).isEqualTo(model);
      copy.freeNow();
    } else if (choice < 100 && rank < size) {
      String item = randomItem(random, usualLength);
      tree.set(rank, bytes(item));
      model.set(rank, item);
    } else if (choice < (growing ? 950 : 500)) {
      String item = randomItem(random, usualLength);
      tree.insert(rank, bytes(item));
      model.add(rank, item);
    } else {
      int most = !growing && random.nextInt(200) == 0 ? size : 2;
      int count = Math.min(size, random.nextInt(most + 1));
      int from = Math.min(rank, size - count);
      tree.remove(from, from + count);
      model.subList(from, from + count).clear();
    }
  }

  private static String randomItem(Random random, int usualLength) {
    return switch (random.nextInt(100)) {
      case 0 -> randomText(random, random.nextInt(40_000));
      case 1, 2, 3, 4, 5 -> Long.toString(random.nextLong() >> random.nextInt(Long.SIZE));
      default -> randomText(random, random.nextInt(usualLength));
    };
  }

  private void fork() {
    store.allocator().limitTo(Long.MAX_VALUE);
    owner = owner.fork();
    tree = owner.tree;
  }

  private void fill(int count) {
    for (int i = 0; i < count; i++) {
      tree.insert(i, bytes("item " + i));
    }
  }

  private void release(int index) {
    Frozen view = views.remove(index);
    TreeCursor cursor = new TreeCursor().open(view.tree());
    List<String> backwards = new ArrayList<>();
    for (long rank = view.tree().size() - 1; rank >= 0; rank--) {
      backwards.add(text(cursor.get(rank)));
    }
    assertThat(backwards.reversed()).isEqualTo(view.items());
    view.pin().close();
  }

  private static List<String> itemsOf(CountedTree tree) {
    TreeCursor cursor = new TreeCursor().open(tree);
    return LongStream.range(0, tree.size()).mapToObj(rank -> text(cursor.get(rank))).toList();
  }

  private static long leavesOf(long node) {
    return TreeBranch.isBranch(node)
        ? LongStream.range(0, TreeBranch.width(node))
            .map(i -> leavesOf(TreeBranch.child(node, (int) i)))
            .sum()
        : 1;
  }

  /** Any open view of the store protects every tree in it. */
  private FrozenSlot freeze() {
    return store.newKeyspace(1).freeze(0);
  }
}
