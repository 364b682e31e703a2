import "./detection.test";
import "./lineEditor.test";
import "./panel.test";
import "./projectFiles.test";
import "./selection.test";
import "./traceback.test";
