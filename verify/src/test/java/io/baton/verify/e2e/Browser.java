package io.baton.verify.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.baton.server.Peers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.PointerInput;
import org.openqa.selenium.interactions.Sequence;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, which talks to nothing but the pages that it is sent to. */
final class Browser implements AutoCloseable {
  private static final Path SCREENSHOTS = Path.of("target", "screenshots");

  private final ChromeDriver driver;

  Browser(Path profile) {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(Peers.executable("chromium").toFile())
            .addArguments("--headless", "--disable-gpu", "--disable-quic", "--no-first-run")
            .addArguments("--disable-background-networking", "--disable-component-update")
            .addArguments("--disable-sync", "--disable-dev-shm-usage", "--window-size=1280,1200")
            .addArguments("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
            .addArguments("--user-data-dir=" + profile);
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox"); // Chromium has no sandbox for root.
    }
    var service =
        new ChromeDriverService.Builder()
            .usingDriverExecutable(Peers.executable("chromedriver").toFile());
    driver = new ChromeDriver(service.build(), options);
  }

  void open(String url) {
    driver.get(url);
  }

  /** Waits until an element shows some texts. */
  void awaitText(String selector, String... texts) {
    until(() -> assertThat(find(selector).getText()).contains(texts));
  }

  /** Focuses an element once it can be used, and types. */
  void press(String selector, CharSequence... keys) {
    until(
        () -> {
          WebElement element = find(selector);
          assertThat(element.isDisplayed() && element.isEnabled()).as(selector).isTrue();
          element.sendKeys(keys);
        });
  }

  String text(String selector) {
    return find(selector).getText();
  }

  /** From now on the page is as wide as a phone's, and is worked by touch. */
  void becomePhone() {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", 390, "height", 844, "deviceScaleFactor", 1, "mobile", true));
  }

  /** Touches the middle of an element. */
  void tap(String selector) {
    run("document.querySelector('%s').scrollIntoView({block: 'center'})".formatted(selector));
    var finger = new PointerInput(PointerInput.Kind.TOUCH, "finger");
    driver.perform(
        List.of(
            new Sequence(finger, 0)
                .addAction(
                    finger.createPointerMove(
                        Duration.ZERO, PointerInput.Origin.fromElement(find(selector)), 0, 0))
                .addAction(finger.createPointerDown(0))
                .addAction(finger.createPointerUp(0))));
  }

  /** Waits until an element is so wide at least, and all of it is on the screen. */
  void awaitOnScreen(String selector, int width) {
    until(
        () -> {
          find(selector);
          assertThat(
                  run(
                      """
                      const box = document.querySelector('%s').getBoundingClientRect();
                      return box.width >= %d && box.left >= 0 && box.right <= screen.width && box.top >= 0 && box.bottom <= innerHeight;
                      """
                          .formatted(selector, width)))
              .as(selector)
              .isEqualTo(true);
        });
  }

  int count(String selector) {
    return driver.findElements(By.cssSelector(selector)).size();
  }

  Object run(String script) {
    return driver.executeScript(script);
  }

  /** What the page's scripts, or the browser about them, have complained of. */
  List<String> errors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  void screenshot(String name) throws IOException {
    Files.write(
        Files.createDirectories(SCREENSHOTS).resolve(name + ".png"),
        driver.getScreenshotAs(OutputType.BYTES));
  }

  @Override
  public void close() {
    driver.quit();
  }

  private WebElement find(String selector) {
    assertThat(count(selector)).as(selector).isPositive();
    return driver.findElement(By.cssSelector(selector));
  }

  private static void until(ThrowingRunnable check) {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInSameThread()
        .ignoreException(StaleElementReferenceException.class)
        .untilAsserted(check);
  }
}
