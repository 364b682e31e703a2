import "./detection.test";
import "./lineEditor.test";
import "./traceback.test";
